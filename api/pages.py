"""The chat page, which the package build puts in `api/static`."""

from pathlib import Path

from quart import Blueprint, Response, send_from_directory
from quart_schema import hide
from werkzeug.exceptions import NotFound

_STATIC = Path(__file__).parent / "static"
_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'"

blueprint = Blueprint("pages", __name__)


@blueprint.get("/")
@hide
async def chat_page() -> Response:
    if not (_STATIC / "index.html").is_file():
        raise NotFound("The chat page is not built. Run `make ui` in the checkout.")
    response = await send_from_directory(_STATIC, "index.html")
    response.headers["Cache-Control"] = "no-cache"
    response.headers["Content-Security-Policy"] = _POLICY
    return response


@blueprint.get("/assets/<name>")
@hide
async def asset(name: str) -> Response:
    response = await send_from_directory(_STATIC / "assets", name)
    # The name holds a hash of the content.
    response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
    return response
