"""Apache Tika: a server if one is named, and otherwise the native build.

Both report a failure in metadata rather than as an error, and then give no text or part of it.
"""

import json
import os
import re
from collections.abc import Mapping
from typing import Any

from turnkeeper.documents.files import Reading

URL_VARIABLE = "TURNKEEPER_TIKA_URL"

_SERVER_SECONDS = 55
_MAIL = {
    "From": "Message-From",
    "To": "Message-To",
    "Date": "dcterms:created",
    "Subject": "dc:title",
}
_LOCKED = Reading(problem="password", notice="is protected by a password. Send it without one.")
_UNREADABLE = Reading(problem="unreadable", notice="is damaged, or of a kind that cannot be read.")


def read(content: bytes, max_chars: int) -> Reading:
    # One character more than is wanted shows that there was more.
    url = os.environ.get(URL_VARIABLE, "").rstrip("/")
    return _by_server(url, content, max_chars + 1) if url else _natively(content, max_chars + 1)


def _natively(content: bytes, most: int) -> Reading:
    from iscc_tika import Extractor, OfficeParserConfig

    office = OfficeParserConfig().set_include_headers_and_footers(True)
    extractor = Extractor().set_extract_string_max_length(most).set_office_config(office)
    try:
        text, metadata = extractor.extract_bytes_to_string(bytearray(content))
    except TypeError as error:
        return _LOCKED if re.search("encrypt|password", str(error), re.I) else _UNREADABLE
    return _judged(text, metadata, most)


def _by_server(url: str, content: bytes, most: int) -> Reading:
    # Or the client would download a server over plain HTTP, start it, and log to a shared file.
    os.environ.update(TIKA_CLIENT_ONLY="1", TIKA_LOG_FILE="")
    from tika import parser

    options = {"verify": True, "timeout": _SERVER_SECONDS}
    try:
        status, body = parser.from_buffer(
            content,
            url,
            headers={"writeLimit": str(most)},
            requestOptions=options,
            raw_response=True,
        )
        parts = json.loads(body) if status == 200 else []
    except (OSError, ValueError) as error:
        return _unavailable(f"did not answer ({type(error).__name__})")
    if status in (415, 422):
        return _LOCKED if "Encrypted" in body else _UNREADABLE
    if not parts:
        return _unavailable(f"answered HTTP {status}")
    text = "\n".join(part.pop("X-TIKA:content", None) or "" for part in parts)
    if any("X-TIKA:EXCEPTION:write_limit_reached" in part for part in parts):
        text = text.ljust(most, "\n")
    return _judged(text, parts[0], most)


def _unavailable(how: str) -> Reading:
    return Reading(problem="unavailable", notice=f"could not be read: the Tika server {how}.")


def _judged(text: str, metadata: Mapping[str, Any], most: int) -> Reading:
    values = {key: v if isinstance(v, list) else [v] for key, v in metadata.items()}
    media_type = str(values.get("Content-Type", ["application/octet-stream"])[0]).partition(";")[0]
    faults = " ".join(
        str(value)
        for key, value in values.items()
        if re.match("X-TIKA:(warning|EXCEPTION:(container|embedded))", key)
    )
    pages = [int(count) for count in values.get("pdf:charsPerPage", [])]
    if "Message-From" in values:
        headers = (
            f"{name}: {', '.join(values[key])}\n" for name, key in _MAIL.items() if key in values
        )
        text = f"{''.join(headers)}\n{text}"
    if not text.strip():
        return _why_empty(media_type, faults, bool(pages))
    notices = ["is partly damaged or locked, so some of its text may be missing."] if faults else []
    ocr = "TesseractOCRParser" in str(values.get("X-TIKA:Parsed-By-Full-Set"))
    if (blank := pages.count(0)) and not ocr and len(text) < most:
        notices.append(f"has no text on {blank} of its {len(pages)} pages, which may be scans.")
    # Padding keeps the sign that the limit was reached.
    tidied = re.sub(r"\n\s*\n", "\n\n", text).ljust(most if len(text) >= most else 0, "\n")
    return Reading(text=tidied, media_type=media_type, notice=notices[0] if notices else "")


def _why_empty(media_type: str, faults: str, has_pages: bool) -> Reading:
    if re.search("encrypt|password|protected", media_type + faults, re.I):
        return _LOCKED.but(media_type=media_type)
    if faults or media_type in ("application/octet-stream", "application/x-tika-msoffice"):
        return _UNREADABLE
    scan = "has no text: it is probably a scan, and OCR is not available or found none."
    notice = scan if has_pages else "has no text in it."
    return Reading(media_type=media_type, problem="no-text", notice=notice)
