"""A program: a file's bytes on standard input, and its `Reading` on standard output."""

import codecs
import os
import re
import sys
from contextlib import suppress
from io import BytesIO
from mimetypes import MimeTypes
from zipfile import is_zipfile

import chardet
import filetype

from turnkeeper.documents import images, tika
from turnkeeper.documents.files import Reading

_UNAMBIGUOUS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32")
_IN_USE = (
    *_UNAMBIGUOUS,
    *("utf-16-le", "utf-16-be", "cp874", "cp866", "koi8-r", "koi8-u", "iso8859-2"),
    *(f"cp{page}" for page in range(1250, 1259)),
    *("cp932", "euc-jp", "iso2022_jp_2", "gb18030", "big5", "cp949"),
)
_ZIP = b"PK\3\4"
# Text that has to be parsed, and that says its own encoding.
_ENVELOPES = re.compile(r"\.(eml|mbox|mht|mhtml|fodt|fods|fodp)$", re.I)
_WEB_PAGE = re.compile(
    r"\s*+(<\?xml[^>]*+>\s*+)?+(?><!--.*?-->\s*)*+<(!doctype\s+html|html)\b", re.I | re.S
)
_HEADERS = re.compile(
    r"^(From|Received|MIME-Version|Message-ID|Return-Path|Subject|To):", re.I | re.M
)


def read(name: str, content: bytes, max_chars: int) -> Reading:
    if not content:
        return Reading(problem="no-text", notice="is empty.")
    if (kind := filetype.image_match(content)) and (image := images.read(content, kind.mime)):
        return image
    # Tika would give what comes before the break as if it were all.
    if content.startswith(_ZIP) and not is_zipfile(BytesIO(content)):
        return Reading(problem="unreadable", notice="is damaged: its end is missing.")
    reading = _document(name, content, max_chars)
    text = reading.text.replace("\r\n", "\n").replace("\r", "\n").strip("\n")
    if not text.strip() and not reading.problem:
        return reading.but(text="", problem="no-text", notice="has no text in it.")
    if len(reading.text) > max_chars:
        notice = f"has more than {max_chars:,} characters of text, and only those are read."
        return reading.but(text=text[:max_chars], notice=f"{notice} {reading.notice}".strip())
    return reading.but(text=text)


def _document(name: str, content: bytes, max_chars: int) -> Reading:
    # Tika garbles or refuses short text files, so it is given only what needs parsing.
    structured = content.startswith((b"%PDF-", b"{\\rtf", _ZIP)) or _ENVELOPES.search(name)
    if structured:
        return tika.read(content, max_chars)
    guesses = chardet.detect_all(content, True, max_bytes=len(content), include_encodings=_IN_USE)
    best = max(guesses, key=_likelihood)
    if (encoding := best["encoding"]) is None:
        return tika.read(content, max_chars)
    text = content.decode(encoding, errors="replace").removeprefix("\ufeff")
    named = MimeTypes().guess_type(name)[0] or "text/plain"
    if named in ("text/html", "application/xhtml+xml") or _WEB_PAGE.match(text[:4000]):
        return tika.read(codecs.BOM_UTF8 + f"<html>{text}".encode(), max_chars)
    if "." not in name and len(_HEADERS.findall(text[:8000])) > 2:
        return tika.read(content, max_chars)
    plausible = named.startswith("text/") or named.endswith(("json", "xml"))
    sure = encoding.lower() in _UNAMBIGUOUS or (best["confidence"] > 0.2 and "16" not in encoding)
    notice = f"was read as {encoding}, which may be wrong. To be sure, save it again as UTF-8."
    return Reading(
        text=text,
        media_type=named if plausible else "text/plain",
        notice=notice if not sure or "\ufffd" in text else "",
    )


def _likelihood(guess: "chardet.DetectionDict") -> float:
    """A short file fits several code pages about equally, and this one is by far the commonest."""
    return guess["confidence"] + (0.015 if guess["encoding"] == "Windows-1252" else 0)


if __name__ == "__main__":
    # Native code prints its warnings to standard output.
    with os.fdopen(os.dup(1), "wb") as output, suppress(BrokenPipeError):
        os.dup2(2, 1)
        result = read(sys.argv[1], sys.stdin.buffer.read(), int(sys.argv[2]))
        output.write(result.model_dump_json().encode())
