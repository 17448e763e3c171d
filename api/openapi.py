"""What quart-schema cannot say by itself: event streams, and problem documents."""

from collections.abc import Callable
from typing import Any, TypeVar, get_args

from quart_schema import OpenAPIProvider
from werkzeug.routing import Rule

from api import problems, sse
from turnkeeper.core.events import EventType

Handler = TypeVar("Handler", bound=Callable[..., Any])

_STREAM = {
    "type": "string",
    "description": f"Server-sent events with JSON data: {', '.join(get_args(EventType))}.",
}


def streams(handler: Handler) -> Handler:
    """Mark a route whose 200 response can be an event stream."""
    handler.__dict__["streams"] = True
    return handler


class Documentation(OpenAPIProvider):
    def operation_id(self, method: str, path: str, func: Callable[..., Any]) -> str:
        """The routes of each kind of definition are made from the same functions."""
        views: dict[str, object] = self._app.view_functions
        return next(name for name, view in views.items() if view is func)

    def build_paths(self, rule: Rule) -> tuple[dict[str, Any], dict[str, Any]]:
        paths, components = super().build_paths(rule)
        problem = {"schema": {"$ref": "#/components/schemas/ProblemDocument"}}
        for operation in (operation for path in paths.values() for operation in path.values()):
            responses = {str(status): body for status, body in operation["responses"].items()}
            if getattr(self._app.view_functions[rule.endpoint], "streams", False):
                success = responses.setdefault("200", {"description": "Events.", "content": {}})
                success["content"][sse.MEDIA_TYPE] = {"schema": _STREAM}
            failure = {"description": "A problem.", "content": {problems.MEDIA_TYPE: problem}}
            operation["responses"] = {**responses, "default": failure}
        return paths, {
            **components,
            "ProblemDocument": problems.ProblemDocument.model_json_schema(),
        }
