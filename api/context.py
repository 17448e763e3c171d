"""What a request handler has to hand: the backend, who is calling, and what they may reach."""

import hmac

from quart import Blueprint, Quart, current_app, g, request
from quart_schema import security_scheme_blueprint

from turnkeeper.adapters.mongo.conversations import not_found
from turnkeeper.core.conversation import Conversation
from turnkeeper.core.errors import Code, RefusedError
from turnkeeper.services.backend import Backend

OPENAI_PREFIX = "/v1/"


def attach(app: Quart, backend: Backend, admin_key: str) -> None:
    app.extensions["backend"] = backend

    @app.before_request
    async def identify() -> None:
        guarded = request.path.startswith(
            ("/api/", "/aisvc/", "/metrics", "/actuator/", OPENAI_PREFIX)
        )
        presented = _presented_key() if guarded else None
        g.admin = presented is not None and hmac.compare_digest(
            presented.encode(), admin_key.encode()
        )
        g.wrong_key = presented is not None and not g.admin
        # A wrong key is refused even on open routes, or its owner would not learn that it is wrong.
        # OpenAI's clients cannot go without a key, so there any other key is a visitor's.
        if g.wrong_key and not request.path.startswith(OPENAI_PREFIX):
            raise RefusedError(Code.UNAUTHORIZED, "That is not the admin key.")


def current_backend() -> Backend:
    backend: Backend = current_app.extensions["backend"]
    return backend


def is_admin() -> bool:
    return bool(g.admin)


async def require_admin() -> None:
    if not is_admin():
        raise RefusedError(Code.UNAUTHORIZED, "Send the admin key as 'Authorization: Bearer KEY'.")


def admin_blueprint(name: str) -> Blueprint:
    blueprint = Blueprint(name, __name__)
    blueprint.before_request(require_admin)
    security_scheme_blueprint(blueprint, [{"adminKey": []}])
    return blueprint


async def reachable_conversation(id: str) -> Conversation:
    conversation = await current_backend().conversations.get(id)
    if not (conversation.public or is_admin()):
        raise not_found()
    return conversation


def _presented_key() -> str | None:
    if "Key" in request.headers:
        return request.headers["Key"]
    if (credentials := request.authorization) is not None:
        return credentials.password or credentials.token or ""
    return None
