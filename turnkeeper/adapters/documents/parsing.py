"""A program: a file's bytes on standard input, and its `Reading` on standard output."""

import codecs
import os
import re
import sys
from contextlib import suppress
from mimetypes import MimeTypes

import chardet
import filetype

from turnkeeper.adapters.documents import images, tika
from turnkeeper.core.files import Reading

# Text that has to be parsed, and that says its own encoding.
_ENVELOPES = re.compile(r"\.(eml|mbox|mht|mhtml|fodt|fods|fodp)$", re.I)
_WEB_PAGE = re.compile(
    r"\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*<(!doctype\s+html|html)\b", re.I | re.S
)
_HEADERS = re.compile(
    r"^(From|Received|MIME-Version|Message-ID|Return-Path|Subject|To):", re.I | re.M
)


def read(name: str, content: bytes, max_chars: int) -> Reading:
    if not content:
        return Reading(problem="no-text", notice="is empty.")
    if (kind := filetype.image_match(content)) and (image := images.read(content, kind.mime)):
        return image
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
    structured = content.startswith((b"%PDF-", b"{\\rtf", b"PK\3\4")) or _ENVELOPES.search(name)
    encoding = None if structured else chardet.detect(content, max_bytes=len(content))["encoding"]
    if encoding is None:
        return tika.read(content, max_chars)
    text = content.decode(encoding, errors="replace").removeprefix("\ufeff")
    named = MimeTypes().guess_type(name)[0] or "text/plain"
    if named in ("text/html", "application/xhtml+xml") or _WEB_PAGE.match(text[:4000]):
        return tika.read(codecs.BOM_UTF8 + f"<html>{text}".encode(), max_chars)
    if "." not in name and len(_HEADERS.findall(text[:8000])) > 2:
        return tika.read(content, max_chars)
    damaged = "has bytes that are not text in its encoding, shown as \ufffd." * ("\ufffd" in text)
    plausible = named.startswith("text/") or named.endswith(("json", "xml"))
    return Reading(text=text, media_type=named if plausible else "text/plain", notice=damaged)


if __name__ == "__main__":
    # Native code prints its warnings to standard output.
    with os.fdopen(os.dup(1), "wb") as output, suppress(BrokenPipeError):
        os.dup2(2, 1)
        result = read(sys.argv[1], sys.stdin.buffer.read(), int(sys.argv[2]))
        output.write(result.model_dump_json().encode())
