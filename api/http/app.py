"""The Quart application."""

from typing import Any

from quart import Quart, Response
from quart_schema import HttpSecurityScheme, Info, QuartSchema

from api.analytics import experiments, figures, sessions
from api.chat import catalog, conversations, files, search, slots, turns, waits
from api.http import health, observing, pages, problems
from api.http.admission import attach
from api.http.bodies import MAX_BODY_BYTES, MAX_HISTORY_BYTES
from api.http.openapi import Documentation, for_the_repository, serve
from api.operations import (
    audit,
    handoffs,
    histories,
    keys,
    operators,
    repairs,
    retention,
    schedules,
    session,
    submissions,
)
from api.protocols import ag_ui, aisvc, openai, turing
from api.studio import definitions, designing, flows, indexing, project, routing, sandboxes, trials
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
    serve(app)
    observing.observe(app)
    problems.register(app)
    for resource in (
        catalog,
        conversations,
        turns,
        slots,
        audit,
        waits,
        files,
        search,
        indexing,
        retention,
        project,
        definitions,
        flows,
        submissions,
        routing,
        trials,
        designing,
        sandboxes,
        handoffs,
        histories,
        repairs,
        operators,
        schedules,
        keys,
    ):
        app.register_blueprint(resource.blueprint, url_prefix="/api/v1")
    for other in (
        ag_ui,
        aisvc,
        openai,
        turing,
        sessions,
        figures,
        experiments,
        observing,
        session,
        health,
        pages,
    ):
        app.register_blueprint(other.blueprint)
    app.after_request(_add_safety_headers)
    return app


async def _add_safety_headers(response: Response) -> Response:
    response.headers["X-Content-Type-Options"] = "nosniff"
    # A conversation's address is the key to it.
    response.headers["Referrer-Policy"] = "no-referrer"
    response.headers.setdefault("Cache-Control", "no-store")
    return response


if __name__ == "__main__":
    print(for_the_repository(describe()), end="")
