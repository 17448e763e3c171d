"""What every request passes through: who is calling, whether they may, and what they are shown."""

import hmac
import json
import re
from contextlib import suppress
from urllib.parse import urlsplit

from quart import Quart, Response, current_app, g, request
from quart.typing import ResponseTypes

from api.http import origins
from api.http.context import (
    CSRF_HEADER,
    OPENAI_PREFIX,
    allowed_here,
    caller_address,
    current_backend,
    current_catalog,
    current_credentials,
    current_holder,
    current_sight,
    named_conversation,
    presented_key,
    session_cookie,
)
from api.http.roles import Allowed
from turnkeeper.access.credentials import Credentials
from turnkeeper.access.oidc_settings import read_oidc_settings
from turnkeeper.access.roles import Holder
from turnkeeper.backend import Backend
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.references import is_reference
from turnkeeper.conversations.intake import allowances
from turnkeeper.infra.mongo.driver import OUTAGES

_GUARDED = ("/api/", "/aisvc/", "/metrics", "/actuator/", OPENAI_PREFIX)
_ABOUT_ONE = re.compile("/(conversations|sessions|approvals|repairs)/<id>")


def attach(app: Quart, backend: Backend, admin_key: str) -> None:
    app.extensions["backend"] = backend
    app.extensions["credentials"] = Credentials(
        backend.credentials, admin_key, read_oidc_settings()
    )
    app.before_request(_admit)
    # The last runs first.
    app.after_request(_share_with_listed_origins)
    app.after_request(_show_only_what_may_be_seen)


async def _admit() -> None:
    g.staff, g.wrong_key, g.session, g.holder, g.by_reference = False, False, None, None, False
    allowed = allowed_here()
    if request.method == "OPTIONS" or allowed.verifies_itself:
        return
    if request.path.startswith(_GUARDED) or not (allowed.visitors or request.routing_exception):
        await _identify()
    if request.routing_exception:
        return
    holder, arguments = current_holder(), request.view_args or {}
    # An approval's id, or a repair's, begins with its conversation's.
    reference, dash, rest = str(arguments.get("id", "")).partition("-")
    g.by_reference = is_reference(reference) and bool(_ABOUT_ONE.search(str(request.url_rule)))
    g.staff = bool(holder and holder.may_act_as(*allowed.roles))
    if g.staff and g.by_reference:
        id = await current_backend().conversations.id_of(reference)
        arguments["id"] = f"{id or reference}{dash}{rest}"
    is_visitor = not g.by_reference and (holder is None or g.session)
    if not (g.staff or (allowed.visitors and is_visitor)):
        raise _refusal(holder, allowed)


def _refusal(holder: Holder | None, allowed: Allowed) -> RefusedError:
    if not allowed.roles:
        return RefusedError(Code.ROLE_TOO_LOW, "This route does not say who may use it.")
    if holder:
        roles = " or ".join(allowed.roles)
        return RefusedError(
            Code.ROLE_TOO_LOW, f"This takes the role {roles}, and yours is {holder.role}."
        )
    detail = "Send the admin key as 'Authorization: Bearer KEY'."
    if g.session:
        detail = f"Send the session's CSRF token as {CSRF_HEADER}."
    return RefusedError(Code.UNAUTHORIZED, detail)


async def _identify() -> None:
    presented = presented_key()
    holder = g.holder = await (
        _signed_in() if presented is None else current_credentials().holder_of(presented)
    )
    g.wrong_key = presented is not None and not holder
    if not holder:
        limits = (await current_catalog()).settings.limits
        await allowances.count_request(current_backend().streams.counters, limits, caller_address())
    # A wrong key is refused even on open routes, or its owner would not learn that it is wrong.
    # OpenAI's clients cannot go without a key, so there any other key is a visitor's.
    if g.wrong_key and not request.path.startswith(OPENAI_PREFIX):
        raise RefusedError(Code.UNAUTHORIZED, "That is not the admin key.")


async def _show_only_what_may_be_seen(response: Response) -> ResponseTypes:
    if response.mimetype == "application/json" and (staff_view := current_sight()):
        document = json.loads(await response.get_data())
        try:
            response.set_data(json.dumps(await staff_view.shown(document, named_conversation())))
        except Exception as error:
            # Masking reads MongoDB, and Quart would answer any failure here with a bare 500.
            return await current_app.make_response(await current_app.handle_user_exception(error))
    return response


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
