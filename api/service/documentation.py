"""Serving the OpenAPI document."""

import asyncio
import json

from quart import Response, current_app

from api.http.endpoint import Routes

routes = Routes("documentation", prefix="")


@routes.get("/openapi.json", "monitor", visitors=True, hidden=True)
async def openapi() -> Response:
    """Building the document takes long enough to stall every stream, so it is done once, aside."""
    kept = current_app.extensions
    if "openapi.json" not in kept:
        provider = kept["QUART_SCHEMA"].openapi_provider
        kept["openapi.json"] = await asyncio.to_thread(lambda: json.dumps(provider.schema()))
    return Response(kept["openapi.json"], mimetype="application/json")
