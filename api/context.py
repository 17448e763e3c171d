"""What a request handler has to hand: the backend, who is calling, and what they may reach."""

import hmac
from contextlib import suppress
from urllib.parse import urlsplit

from quart import Blueprint, Quart, Response, current_app, g, request
from quart_schema import security_scheme_blueprint

from api import origins
from turnkeeper.adapters.mongo.conversations import not_found
from turnkeeper.adapters.mongo.driver import OUTAGES
from turnkeeper.core.conversation import Conversation
from turnkeeper.core.errors import Code, RefusedError
from turnkeeper.services.backend import Backend
from turnkeeper.services.sign_ins import SignIns
from turnkeeper.services.starting import Address

OPENAI_PREFIX = "/v1/"
CSRF_HEADER = "X-XSRF-TOKEN"

_GUARDED = ("/api/", "/aisvc/", "/metrics", "/actuator/", OPENAI_PREFIX)


def attach(app: Quart, backend: Backend, admin_key: str) -> None:
    app.extensions["backend"] = backend
    app.extensions["sign_ins"] = SignIns(backend.sign_ins, admin_key)
    app.before_request(_identify)
    app.after_request(_share_with_listed_origins)


def current_backend() -> Backend:
    backend: Backend = current_app.extensions["backend"]
    return backend


def current_sign_ins() -> SignIns:
    sign_ins: SignIns = current_app.extensions["sign_ins"]
    return sign_ins


def session_cookie() -> str:
    """Browsers share cookies between ports, and stacks run side by side."""
    return f"turnkeeper_{urlsplit(f'//{request.host}').port or 'session'}"


def is_admin() -> bool:
    return bool(g.admin)


async def require_admin() -> None:
    if not is_admin() and request.method != "OPTIONS":
        detail = "Send the admin key as 'Authorization: Bearer KEY'."
        if g.session:
            detail = f"Send the session's CSRF token as {CSRF_HEADER}."
        raise RefusedError(Code.UNAUTHORIZED, detail)


def admin_blueprint(name: str) -> Blueprint:
    blueprint = Blueprint(name, __name__)
    blueprint.before_request(require_admin)
    security_scheme_blueprint(blueprint, [{"adminKey": []}])
    return blueprint


async def reachable_conversation(id: str) -> Conversation:
    backend = current_backend()
    conversation = await backend.conversations.get(id)
    if not (conversation.public or is_admin()):
        raise not_found()
    if origins.foreign_origin() and not is_admin():
        catalog = await backend.definitions.catalog()
        origins.require_admitted(Address.of(conversation).parties(catalog).values())
    return conversation


async def _identify() -> None:
    g.admin, g.wrong_key, g.session = False, False, None
    if not request.path.startswith(_GUARDED):
        return
    sign_ins, presented = current_sign_ins(), _presented_key()
    if presented is not None:
        g.admin = sign_ins.is_admin_key(presented)
        g.wrong_key = not g.admin
        # A wrong key is refused even on open routes, or its owner would not learn that it is wrong.
        # OpenAI's clients cannot go without a key, so there any other key is a visitor's.
        if g.wrong_key and not request.path.startswith(OPENAI_PREFIX):
            raise RefusedError(Code.UNAUTHORIZED, "That is not the admin key.")
        return
    token = request.cookies.get(session_cookie())
    own_page = not origins.foreign_origin() or _is_temporal_ui()
    if token and own_page and await sign_ins.holds("session", token):
        proof = request.headers.get(CSRF_HEADER, "").encode()
        proven = hmac.compare_digest(proof, sign_ins.csrf_token(token).encode())
        g.session, g.admin = token, proven or request.method in ("GET", "HEAD") or _is_temporal_ui()


async def _share_with_listed_origins(response: Response) -> Response:
    if request.path.startswith(_GUARDED):
        response.vary.add("Origin")
        if _is_temporal_ui():
            origins.allow(response, str(request.origin))
            response.access_control_allow_credentials = True
        elif origin := origins.foreign_origin():
            with suppress(*OUTAGES):
                origins.share(response, await current_backend().definitions.catalog(), origin)
    return response


def _is_temporal_ui() -> bool:
    """Asking for payloads to be decrypted, which is all that it may use the admin's cookie for."""
    ui = urlsplit(current_backend().histories.ui_url or "")
    return (
        request.path == "/api/v1/codec/decode"
        and request.origin == f"{ui.scheme}://{ui.netloc}"
        and bool(ui.netloc)
    )


def _presented_key() -> str | None:
    if "Key" in request.headers:
        return request.headers["Key"]
    if (credentials := request.authorization) is not None:
        return credentials.password or credentials.token or ""
    return None
