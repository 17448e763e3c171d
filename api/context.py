"""What a request handler has to hand: the backend, who is calling, and what they may reach."""

import hmac
from collections.abc import Awaitable, Callable
from contextlib import suppress
from ipaddress import IPv6Address, IPv6Network
from urllib.parse import urlsplit

from quart import Blueprint, Quart, Response, current_app, g, request
from quart_schema import security_scheme_blueprint

from api import origins
from api.roles import least_role
from turnkeeper.adapters.environment import with_overrides
from turnkeeper.adapters.mongo.conversations import not_found
from turnkeeper.adapters.mongo.driver import OUTAGES
from turnkeeper.core.access import Holder
from turnkeeper.core.conversation import Conversation
from turnkeeper.core.definitions import Catalog
from turnkeeper.core.errors import Code, RefusedError
from turnkeeper.services import allowances
from turnkeeper.services.backend import Backend
from turnkeeper.services.credentials import Credentials
from turnkeeper.services.starting import Address

OPENAI_PREFIX = "/v1/"
CSRF_HEADER = "X-XSRF-TOKEN"

_GUARDED = ("/api/", "/aisvc/", "/metrics", "/actuator/", OPENAI_PREFIX)


def attach(app: Quart, backend: Backend, admin_key: str) -> None:
    app.extensions["backend"] = backend
    app.extensions["credentials"] = Credentials(backend.credentials, admin_key)
    app.before_request(_identify)
    app.after_request(_share_with_listed_origins)


def current_backend() -> Backend:
    backend: Backend = current_app.extensions["backend"]
    return backend


async def current_catalog() -> Catalog:
    """As this request first found it, so not for one that publishes."""
    if "catalog" not in g:
        g.catalog = await current_backend().definitions.catalog()
    catalog: Catalog = g.catalog
    return catalog


def current_credentials() -> Credentials:
    credentials: Credentials = current_app.extensions["credentials"]
    return credentials


def current_holder() -> Holder | None:
    holder: Holder | None = g.holder
    return holder


def access_check() -> Callable[[], Awaitable[bool]] | None:
    """Whether the caller's key or session still holds, for a response that outlasts its request."""
    credentials, key, session = current_credentials(), _presented_key(), g.get("session")
    if not g.get("holder"):
        return None

    async def still_holds() -> bool:
        # During an outage nobody can have revoked it.
        with suppress(*OUTAGES):
            if key is None:
                return bool(await credentials.redeem("session", session))
            return bool(await credentials.holder_of(key))
        return True

    return still_holds


def caller_address() -> str:
    """As a keyed hash. One subscriber has a whole IPv6 network, so that counts as one."""
    address = (request.scope.get("client") or ("",))[0]
    with suppress(ValueError):
        given = IPv6Address(address)
        address = str(given.ipv4_mapped or IPv6Network((int(given), 64), strict=False))
    return current_credentials().hashed("address", address)[:24]


def session_cookie() -> str:
    """Browsers share cookies between ports, and stacks run side by side."""
    return f"turnkeeper_{urlsplit(f'//{request.host}').port or 'session'}"


def is_admin() -> bool:
    """Whether the caller has a key, or a session, whose role is enough for this route."""
    return bool(g.admin)


async def require_admin() -> None:
    if is_admin() or request.method == "OPTIONS":
        return
    if holder := current_holder():
        raise RefusedError(
            Code.ROLE_TOO_LOW, f"This takes the role {least_role()}, and yours is {holder.role}."
        )
    detail = "Send the admin key as 'Authorization: Bearer KEY'."
    if g.session:
        detail = f"Send the session's CSRF token as {CSRF_HEADER}."
    raise RefusedError(Code.UNAUTHORIZED, detail)


def require_admin_unless_sandbox(conversation: Conversation) -> None:
    if not (conversation.sandbox or ((holder := current_holder()) and holder.is_at_least("admin"))):
        raise RefusedError(Code.ROLE_TOO_LOW, "Outside a test chat, this takes the role admin.")


def admin_blueprint(name: str) -> Blueprint:
    blueprint = Blueprint(name, __name__)
    blueprint.before_request(require_admin)
    security_scheme_blueprint(blueprint, [{"adminKey": []}])
    return blueprint


async def reachable_conversation(id: str) -> Conversation:
    conversation = await current_backend().conversations.get(id)
    if not (conversation.public or is_admin()):
        raise not_found()
    if origins.foreign_origin() and not is_admin():
        origins.require_admitted(Address.of(conversation).parties(await current_catalog()).values())
    return conversation


async def _identify() -> None:
    g.admin, g.wrong_key, g.session, g.holder = False, False, None, None
    if not request.path.startswith(_GUARDED) or request.method == "OPTIONS":
        return
    presented = _presented_key()
    holder = await (
        _signed_in() if presented is None else current_credentials().holder_of(presented)
    )
    g.holder, g.admin = holder, bool(holder and holder.is_at_least(least_role()))
    g.wrong_key = presented is not None and not holder
    if not holder:
        limits = with_overrides((await current_catalog()).settings).limits
        await allowances.count_request(current_backend().streams.counters, limits, caller_address())
    # A wrong key is refused even on open routes, or its owner would not learn that it is wrong.
    # OpenAI's clients cannot go without a key, so there any other key is a visitor's.
    if g.wrong_key and not request.path.startswith(OPENAI_PREFIX):
        raise RefusedError(Code.UNAUTHORIZED, "That is not the admin key.")


async def _signed_in() -> Holder | None:
    credentials, token = current_credentials(), request.cookies.get(session_cookie())
    own_page = not origins.foreign_origin() or _is_temporal_ui()
    if not (token and own_page and (holder := await credentials.redeem("session", token))):
        return None
    g.session, proof = token, request.headers.get(CSRF_HEADER, "").encode()
    proven = hmac.compare_digest(proof, credentials.csrf_token(token).encode())
    return holder if proven or request.method in ("GET", "HEAD") or _is_temporal_ui() else None


async def _share_with_listed_origins(response: Response) -> Response:
    if request.path.startswith(_GUARDED):
        response.vary.add("Origin")
        if _is_temporal_ui():
            origins.allow(response, str(request.origin))
            response.access_control_allow_credentials = True
        elif origin := origins.foreign_origin():
            with suppress(*OUTAGES):
                origins.share(response, await current_catalog(), origin)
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
