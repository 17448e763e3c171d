"""JSON responses."""

from quart import Response

from turnkeeper.core.base import Wire


def json_response(body: Wire, status: int = 200, media_type: str = "application/json") -> Response:
    return Response(body.model_dump_json(), status, content_type=media_type)
