"""JSON responses."""

from pydantic import BaseModel
from quart import Response


def json_response(
    body: BaseModel, status: int = 200, media_type: str = "application/json"
) -> Response:
    return Response(body.model_dump_json(), status, content_type=media_type)
