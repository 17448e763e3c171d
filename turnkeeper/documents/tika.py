"""Apache Tika's XHTML: from a server if one is named, and otherwise from the native build.

Both report a failure in metadata rather than as an error, and then give no text or part of it.
"""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from turnkeeper.documents.draft import CUT_SHORT, LOCKED, UNREADABLE, Draft, NotReadError
from turnkeeper.documents.files import Reading

URL_VARIABLE = "TURNKEEPER_TIKA_URL"

_SERVER_SECONDS = 55
_FAULT = re.compile("X-TIKA:(warning|EXCEPTION:(container|embedded))")
_UNKNOWN = ("application/octet-stream", "application/x-tika-msoffice")


class Parsed(NamedTuple):
    body: Element
    metadata: dict[str, list[str]]


class _Answer(NamedTuple):
    documents: list[str]
    """The file's own, and then any for the files within it."""
    metadata: Mapping[str, Any]
    is_cut: bool


def parse(content: bytes, draft: Draft) -> Parsed:
    """Also tells the draft the file's type, and what went wrong."""
    # Tika counts white space that is later dropped.
    most = 3 * draft.most_chars + 10_000
    url = os.environ.get(URL_VARIABLE, "").rstrip("/")
    answer = _by_server(url, content, most) if url else _natively(content, most)
    metadata = {k: v if isinstance(v, list) else [v] for k, v in answer.metadata.items()}
    draft.media_type = metadata.get("Content-Type", _UNKNOWN)[0].partition(";")[0]
    body, *embedded = map(_body, answer.documents)
    for inner in embedded:
        inner.tag = "div"
        body.append(inner)
    faults = " ".join(str(value) for key, value in metadata.items() if _FAULT.match(key))
    if not any(text.strip() for text in body.itertext()):
        if re.search("encrypt|password|protected", draft.media_type + faults, re.I):
            raise NotReadError(LOCKED.but(media_type=draft.media_type))
        if faults or draft.media_type in _UNKNOWN:
            raise NotReadError(UNREADABLE)
    if answer.is_cut:
        draft.notices.append(CUT_SHORT)
    elif faults:
        draft.notices.append("is partly damaged or locked, so some of its text may be missing.")
    return Parsed(body, metadata)


def _natively(content: bytes, most: int) -> _Answer:
    from iscc_tika import Extractor, OfficeParserConfig, TesseractOcrConfig

    extractor = (
        Extractor()
        .set_xml_output(True)
        .set_extract_string_max_length(most)
        .set_office_config(OfficeParserConfig().set_include_headers_and_footers(True))
        # It cannot draw a PDF's pages, and would spend its time on logos.
        .set_ocr_config(TesseractOcrConfig().set_skip_ocr(True))
    )
    try:
        xml, metadata = extractor.extract_bytes_to_string(bytearray(content))
    except TypeError as error:
        locked = re.search("encrypt|password", str(error), re.I)
        raise NotReadError(LOCKED if locked else UNREADABLE) from None
    is_cut = len(xml) >= most and not xml.rstrip().endswith("</html>")
    # Its strings garble characters beyond U+FFFF. Its streams do not, but they report no faults,
    # and break at random on any thread but the first that used it.
    if "\ufffd" in xml:
        with suppress(TypeError, OSError):
            xml = _read(extractor.extract_bytes(bytearray(content))[0], len(xml.encode()) + 10_000)
    return _Answer([xml], metadata, is_cut)


def _read(stream: Any, most_bytes: int) -> str:
    content = bytearray()
    while len(content) < most_bytes and (more := stream.read(65_536)):
        content += more
    return content.decode(errors="ignore")


def _by_server(url: str, content: bytes, most: int) -> _Answer:
    # Or the client would download a server over plain HTTP, start it, and log to a shared file.
    os.environ.update(TIKA_CLIENT_ONLY="1", TIKA_LOG_FILE="")
    from tika import parser

    try:
        status, body = parser.from_buffer(
            content,
            url,
            xmlContent=True,
            headers={"writeLimit": str(most)},
            requestOptions={"verify": True, "timeout": _SERVER_SECONDS},
            raw_response=True,
        )
        parts = json.loads(body) if status == 200 else []
    except (OSError, ValueError) as error:
        raise _unavailable(f"did not answer ({type(error).__name__})") from None
    if status in (415, 422):
        raise NotReadError(LOCKED if "Encrypted" in body else UNREADABLE)
    if not parts:
        raise _unavailable(f"answered HTTP {status}")
    documents = [part.pop("X-TIKA:content", None) or "" for part in parts]
    is_cut = any("X-TIKA:EXCEPTION:write_limit_reached" in part for part in parts)
    return _Answer(documents, parts[0], is_cut)


def _unavailable(how: str) -> NotReadError:
    notice = f"could not be read: the Tika server {how}."
    return NotReadError(Reading(problem="unavailable", notice=notice))


def _body(xml: str) -> Element:
    from lxml import etree

    # It may have been cut off anywhere.
    parser = etree.XMLParser(
        recover=True, huge_tree=True, resolve_entities=False, remove_comments=True, remove_pis=True
    )
    inside = xml.partition("<body")[2].partition(">")[2]
    body: Element = etree.fromstring(f"<body>{inside}".encode(errors="replace"), parser)
    for element in list(body.iter()):
        element.tag = str(element.tag).rpartition("}")[2].rpartition(":")[2]
    return body
