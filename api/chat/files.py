"""Downloading attachments and the files that tools made."""

from io import BytesIO

from werkzeug.utils import send_file

from api.http.context import act_as_visitor_or_refuse, current_backend, current_sight, is_staff
from api.http.endpoint import Routes
from api.http.responses import Download
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.documents.files import PLAIN_IMAGES

routes = Routes("files")


@routes.get("/files/<id>/<name>", "viewer", visitors=True)
async def download(id: str, name: str) -> Download:
    """A file, by the `url` that a message gives. In a public conversation, that is the only key."""
    backend = current_backend()
    file = await backend.files.get(id)
    conversation = await backend.conversations.find(file.conversation) if file else None
    if (
        conversation
        and (staff_view := current_sight())
        and not await staff_view.is_whole(conversation)
    ):
        act_as_visitor_or_refuse("open the files of someone else's conversation")
    if not (
        file and conversation and (is_staff() or (conversation.public and file.origin != "result"))
    ):
        raise RefusedError(Code.FILE_NOT_FOUND, "There is no file at that address.")
    # Werkzeug knows how to put any name in a header.
    described = send_file(
        BytesIO(),
        {"REQUEST_METHOD": "GET"},
        file.media_type,
        as_attachment=file.media_type not in PLAIN_IMAGES,
        download_name=file.name,
    )
    response = Download(await backend.files.content(file), content_type=file.media_type)
    response.headers["Content-Disposition"] = described.headers["Content-Disposition"]
    # Whatever it holds must not run as a page of this origin.
    response.headers["Content-Security-Policy"] = "sandbox; default-src 'none'"
    response.headers["Cache-Control"] = "private, no-cache"
    response.timeout = None
    return response
