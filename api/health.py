"""Probes for load balancers and scripts."""

from quart import Blueprint, Response
from quart_schema import document_response

from api.context import current_backend
from api.responses import json_response
from api.roles import allow_anyone
from turnkeeper.core.base import Wire
from turnkeeper.core.errors import Code, RefusedError

blueprint = Blueprint("health", __name__)


class Health(Wire):
    """The process is up. `services` says which of them it can reach."""

    services: dict[str, bool]


@blueprint.get("/healthz")
@allow_anyone
@document_response(Health)
async def alive() -> Response:
    """Whether this process is running."""
    return json_response(Health(services={}))


@blueprint.get("/readyz")
@allow_anyone
@document_response(Health)
async def ready() -> Response:
    """Whether messages can be accepted. That needs MongoDB and Temporal, but not Valkey."""
    services = await current_backend().health()
    if not (services["mongodb"] and services["temporal"]):
        down = ", ".join(name for name, up in services.items() if not up)
        raise RefusedError(Code.SERVICE_UNAVAILABLE, f"Not reachable: {down}.", services=services)
    return json_response(Health(services=services))
