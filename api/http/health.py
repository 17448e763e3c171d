"""Probes for load balancers and scripts."""

from quart import Blueprint, Response
from quart_schema import document_response

from api.http.context import current_backend
from api.http.responses import json_response
from api.http.roles import allow_anyone
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.records import Wire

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
