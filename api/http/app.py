"""The Quart application."""

import importlib
import pkgutil
from collections.abc import Iterator
from typing import Any

from quart import Quart, Response
from quart_schema import HttpSecurityScheme, Info, QuartSchema

from api import analytics, chat, operations, protocols, service, studio
from api.http import observing, problems
from api.http.admission import attach
from api.http.bodies import MAX_BODY_BYTES, MAX_HISTORY_BYTES
from api.http.endpoint import Routes
from api.http.openapi import Documentation, for_the_repository
from turnkeeper.backend import Backend
from turnkeeper.base.version import __version__


def create_app(backend: Backend, admin_key: str) -> Quart:
    app = _with_routes()
    attach(app, backend, admin_key)
    return app


def describe() -> dict[str, Any]:
    """The OpenAPI document, which needs no service."""
    app = _with_routes()
    return Documentation(app, app.extensions["QUART_SCHEMA"]).schema()


def _with_routes() -> Quart:
    app = Quart(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_BODY_BYTES
    app.config["MAX_FORM_MEMORY_SIZE"] = MAX_HISTORY_BYTES
    app.config["BODY_TIMEOUT"] = 300
    # With no path there are no documentation pages, which load their scripts from other hosts.
    QuartSchema(
        app,
        info=Info(title="Turnkeeper", version=__version__),
        openapi_path=None,
        security_schemes={"adminKey": HttpSecurityScheme(scheme="bearer")},
        security=[{}, {"adminKey": []}],
        conversion_preference="pydantic",
        openapi_provider_class=Documentation,
    )
    observing.observe(app)
    problems.register(app)
    for routes in _discover_routes():
        app.register_blueprint(routes.blueprint)
    app.after_request(_add_safety_headers)
    return app


def _discover_routes() -> Iterator[Routes]:
    """The `routes` of each module directly in these packages."""
    for package in (chat, operations, studio, protocols, analytics, service):
        for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            if routes := getattr(importlib.import_module(found.name), "routes", None):
                yield routes


async def _add_safety_headers(response: Response) -> Response:
    response.headers["X-Content-Type-Options"] = "nosniff"
    # A conversation's address is the key to it.
    response.headers["Referrer-Policy"] = "no-referrer"
    response.headers.setdefault("Cache-Control", "no-store")
    return response


if __name__ == "__main__":
    print(for_the_repository(describe()), end="")
