"""The gallery of example flows."""

from api.http.context import current_backend, current_sight
from api.http.endpoint import Routes
from turnkeeper.base.records import Wire
from turnkeeper.studio import gallery
from turnkeeper.studio.gallery import ExampleFlow

routes = Routes("examples")


class ExampleFlows(Wire):
    """Each with what else it needs, and whether this server has that."""

    flows: list[ExampleFlow]


@routes.get("/examples", "viewer")
async def examples() -> ExampleFlows:
    """List the flows of the bundled examples."""
    stores = current_backend().for_projects
    return ExampleFlows(flows=await gallery.listed(stores, admin=not current_sight()))


@routes.post("/examples/<example>/flows/<id>/needs", "designer")
async def bring_needs(example: str, id: str) -> ExampleFlow:
    """Publish the flows that an example's flow needs, and for an admin its connections.

    Nothing is replaced. The flow itself is returned, to be edited and saved under any id.
    """
    stores = current_backend().for_projects
    return await gallery.bring_needs(stores, example, id, admin=not current_sight())
