"""Named API keys."""

from datetime import datetime

from api.http.bodies import Body
from api.http.context import current_backend, current_credentials
from api.http.endpoint import Routes
from api.http.responses import Created
from turnkeeper.access.roles import Role
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.records import Identifier, Wire

routes = Routes("keys")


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


@routes.post("/keys", "admin")
async def create_key(body: NewKey) -> Created[IssuedKey]:
    """Make a key."""
    return Created(IssuedKey(key=await current_credentials().create_key(body.name, body.role)))


@routes.get("/keys", "admin")
async def keys() -> KeyList:
    """List the keys' names and roles."""
    holders = await current_backend().credentials.key_holders()
    return KeyList(keys=[KeyEntry(**dict(holder)) for holder in holders])


@routes.delete("/keys/<name>", "admin")
async def remove_key(name: str) -> KeyList:
    """Revoke a key, and the sessions that it opened."""
    if not await current_backend().credentials.remove_key(name):
        raise RefusedError(Code.DEFINITION_NOT_FOUND, f"There is no key named {name[:80]!r}.")
    return await keys()
