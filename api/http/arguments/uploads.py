"""Files that arrive as multipart form data, or inside JSON."""

import binascii
from base64 import b64decode
from mimetypes import guess_extension

from quart import request

from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.documents.files import File


def is_multipart() -> bool:
    return request.mimetype == "multipart/form-data"


async def read_multipart(*fields: str) -> tuple[dict[str, str], list[File]]:
    """These text parts, and the `files`. A browser sends a Blob of text as a file part."""
    texts, parts = (await request.form).to_dict(), await request.files
    if unknown := {*texts, *parts} - {*fields, "files"}:
        detail = f"{min(unknown)[:80]}: is not a known part. Use {', '.join(fields)} and files."
        raise RefusedError(Code.INVALID_REQUEST, detail)
    if texts.pop("files", ""):
        raise RefusedError(Code.INVALID_REQUEST, "files: each part needs a filename.")
    texts |= {name: parts[name].read().decode(errors="replace") for name in fields if name in parts}
    uploads = (File(part.filename or "", part.read()) for part in parts.getlist("files"))
    # A form whose file input was left empty still sends a part for it.
    return texts, [upload for upload in uploads if upload.name or upload.content]


def inline_file(data: str, name: str | None = None, media_type: str = "") -> File:
    """From base64, or a data URL."""
    if data.startswith(("http://", "https://")):
        detail = "Files are not fetched by address. Send the content, as a data URL."
        raise RefusedError(Code.INVALID_REQUEST, detail)
    if data.startswith("data:"):
        head, _, data = data.partition(",")
        media_type = head.removeprefix("data:").partition(";")[0]
    try:
        content = b64decode("".join(data.split()), validate=True)
    except (binascii.Error, ValueError) as error:
        raise RefusedError(Code.INVALID_REQUEST, "A file's content is not base64.") from error
    return File(name or f"attachment{guess_extension(media_type) or ''}", content)
