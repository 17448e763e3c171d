"""What quart-schema cannot say by itself: event streams, and problem documents."""

import asyncio
import json
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from pydantic.json_schema import models_json_schema
from quart import Quart, Response
from quart_schema import OpenAPIProvider, hide
from werkzeug.routing import Rule

from api.http import problems, sse
from api.http.event_schemas import EventPayloads
from api.http.roles import allow_anyone, allowed_on

Handler = TypeVar("Handler", bound=Callable[..., Any])

_REFERENCE = "#/components/schemas/{model}"
_STREAM = {
    "type": "string",
    "description": "Server-sent events, each with the JSON data that `EventPayloads` gives it.",
}


def streams(handler: Handler) -> Handler:
    """Mark a route whose 200 response can be an event stream."""
    handler.__dict__["content"] = {sse.MEDIA_TYPE: {"schema": _STREAM}}
    return handler


def downloads(handler: Handler) -> Handler:
    """Mark a route whose 200 response is a file."""
    handler.__dict__["content"] = {"*/*": {"schema": {"type": "string", "format": "binary"}}}
    return handler


class Documentation(OpenAPIProvider):
    def operation_id(self, method: str, path: str, func: Callable[..., Any]) -> str:
        """The routes of each kind of definition are made from the same functions."""
        views: dict[str, object] = self._app.view_functions
        return next(name for name, view in views.items() if view is func)

    def build_paths(self, rule: Rule) -> tuple[dict[str, Any], dict[str, Any]]:
        paths, components = super().build_paths(rule)
        problem = {"schema": {"$ref": _REFERENCE.format(model="ProblemDocument")}}
        for operation in (operation for path in paths.values() for operation in path.values()):
            allowed = allowed_on(self._app.view_functions[rule.endpoint])
            operation["security"] = [*[{}] * allowed.visitors, {"adminKey": []}]
            operation["x-roles"] = list(allowed.roles)
            responses = {str(status): body for status, body in operation["responses"].items()}
            for body in (body for one in responses.values() for body in one["content"].values()):
                # So that generated clients have a name for it.
                if (name := body["schema"].get("title", "")).isidentifier():
                    components[name] = body["schema"]
                    body["schema"] = {"$ref": _REFERENCE.format(model=name)}
            if other := getattr(self._app.view_functions[rule.endpoint], "content", None):
                success = responses.setdefault("200", {"description": "Not JSON.", "content": {}})
                success["content"] |= other
            failure = {"description": "A problem.", "content": {problems.MEDIA_TYPE: problem}}
            operation["responses"] = {**responses, "default": failure}
        return paths, components

    def schema(self) -> dict[str, Any]:
        document: dict[str, Any] = super().schema()
        _, found = models_json_schema(
            [(EventPayloads, "serialization"), (problems.ProblemDocument, "serialization")],
            ref_template=_REFERENCE,
        )
        document["components"]["schemas"] |= found["$defs"]
        return document


def serve(app: Quart) -> None:
    """Building the document takes long enough to stall every stream, so it is done once, aside."""
    document = cache(lambda: json.dumps(app.extensions["QUART_SCHEMA"].openapi_provider.schema()))

    @app.get("/openapi.json")
    @allow_anyone
    @hide
    async def openapi() -> Response:
        return Response(await asyncio.to_thread(document), mimetype="application/json")


def for_the_repository(document: dict[str, Any]) -> str:
    """A line for each route and each schema, so that a diff shows which of them changed."""

    def lines(items: dict[str, Any]) -> str:
        return ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in sorted(items.items()))

    head = json.dumps({key: document[key] for key in ("openapi", "info")})[:-1]
    paths, schemas = lines(document["paths"]), lines(document["components"]["schemas"])
    return f'{head}, "paths": {{\n{paths}\n}}, "components": {{"schemas": {{\n{schemas}\n}}}}}}\n'
