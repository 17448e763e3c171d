"""Named API keys."""

from datetime import datetime

from quart import Blueprint, Response
from quart_schema import document_request, document_response

from api.http.bodies import Body, read_body
from api.http.context import current_backend, current_credentials
from api.http.responses import json_response
from api.http.roles import allow
from turnkeeper.access.roles import Role
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.records import Identifier, Wire

blueprint = Blueprint("keys", __name__)


class NewKey(Body):
    name: Identifier
    role: Role


class IssuedKey(Wire):
    """The only time that it is shown."""

    key: str


class KeyEntry(Wire):
    name: str
    role: Role
    created_at: datetime


class KeyList(Wire):
    """By name."""

    keys: list[KeyEntry]


@blueprint.post("/keys")
@allow("admin")
@document_request(NewKey)
@document_response(IssuedKey, 201)
async def create_key() -> Response:
    """Make a key."""
    body = await read_body(NewKey)
    return json_response(
        IssuedKey(key=await current_credentials().create_key(body.name, body.role)), 201
    )


@blueprint.get("/keys")
@allow("admin")
@document_response(KeyList)
async def keys() -> Response:
    """List the keys' names and roles."""
    holders = await current_backend().credentials.key_holders()
    return json_response(KeyList(keys=[KeyEntry(**dict(holder)) for holder in holders]))


@blueprint.delete("/keys/<name>")
@allow("admin")
@document_response(KeyList)
async def remove_key(name: str) -> Response:
    """Revoke a key, and the sessions that it opened."""
    if not await current_backend().credentials.remove_key(name):
        raise RefusedError(Code.DEFINITION_NOT_FOUND, f"There is no key named {name[:80]!r}.")
    return await keys()
