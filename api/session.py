"""Signing in and out in a browser."""

from pydantic import Field
from quart import Blueprint, Response, g, request
from quart_schema import document_request, document_response

from api.bodies import Body, read_body
from api.context import CSRF_HEADER, current_sign_ins, is_admin, session_cookie
from api.origins import foreign_origin
from api.responses import json_response
from turnkeeper.core.base import Wire
from turnkeeper.core.errors import Code, RefusedError
from turnkeeper.services.sign_ins import LIFETIMES

blueprint = Blueprint("session", __name__, url_prefix="/api")


class Credentials(Body):
    key: str = Field("", max_length=1000)
    ticket: str = Field("", max_length=1000)
    """From the address that `turnkeeper up` prints."""


class Session(Wire):
    """Who the caller is."""

    admin: bool
    csrf_token: str | None
    """With the cookie, send this as `X-XSRF-TOKEN` on every request but GET."""


class CsrfToken(Wire):
    """The same token, as clients of Turing ES ask for it."""

    token: str
    header_name: str = CSRF_HEADER


@blueprint.get("/v1/session")
@document_response(Session)
async def session() -> Response:
    """Say whether the caller is signed in."""
    return json_response(Session(admin=is_admin(), csrf_token=_csrf_token()))


@blueprint.post("/v1/session")
@document_request(Credentials)
@document_response(Session)
async def sign_in() -> Response:
    """Exchange the admin key, or a ticket, for a session cookie."""
    if foreign_origin():
        raise RefusedError(Code.ORIGIN_NOT_ALLOWED, "Sign in on this server's own pages.")
    body, sign_ins = await read_body(Credentials), current_sign_ins()
    if body.ticket and not await sign_ins.holds("ticket", body.ticket):
        detail = "That sign-in link has expired. Sign in with the admin key."
        raise RefusedError(Code.UNAUTHORIZED, detail)
    if not (body.ticket or sign_ins.is_admin_key(body.key.strip())):
        raise RefusedError(Code.UNAUTHORIZED, "That is not the admin key.")
    token = await sign_ins.issue("session")
    response = json_response(Session(admin=True, csrf_token=sign_ins.csrf_token(token)))
    response.set_cookie(
        session_cookie(),
        token,
        max_age=LIFETIMES["session"],
        httponly=True,
        samesite="Strict",
        # Behind a proxy that ends TLS, only the browser knows the page's scheme.
        secure=(request.origin or request.url).startswith("https:"),
    )
    return response


@blueprint.delete("/v1/session")
@document_response(Session)
async def sign_out() -> Response:
    """End the cookie's session, on the server too."""
    if g.session and not is_admin():
        raise RefusedError(Code.UNAUTHORIZED, f"Send the session's token as {CSRF_HEADER}.")
    response = json_response(Session(admin=False, csrf_token=None))
    if g.session:
        await current_sign_ins().end(g.session)
        response.delete_cookie(session_cookie())
    return response


@blueprint.get("/csrf")
@document_response(CsrfToken)
async def csrf() -> Response:
    """The session's CSRF token. A visitor needs none, and gets a blank one."""
    return json_response(CsrfToken(token=_csrf_token() or ""))


def _csrf_token() -> str | None:
    return current_sign_ins().csrf_token(g.session) if g.session else None
