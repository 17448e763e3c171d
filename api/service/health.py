"""Probes for load balancers and scripts."""

from api.http.context import current_backend
from api.http.endpoint import Routes
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.records import Wire

routes = Routes("health", prefix="")


class Health(Wire):
    """The process is up. `services` says which of them it can reach."""

    services: dict[str, bool]


@routes.get("/healthz", "monitor", visitors=True)
async def alive() -> Health:
    """Whether this process is running."""
    return Health(services={})


@routes.get("/readyz", "monitor", visitors=True)
async def ready() -> Health:
    """Whether messages can be accepted. That needs MongoDB and Temporal, but not Valkey."""
    services = await current_backend().health()
    if not (services["mongodb"] and services["temporal"]):
        down = ", ".join(name for name, up in services.items() if not up)
        raise RefusedError(Code.SERVICE_UNAVAILABLE, f"Not reachable: {down}.", services=services)
    return Health(services=services)
