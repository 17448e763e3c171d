"""Searching a site."""

from dataclasses import dataclass

from pydantic import JsonValue
from quart import Blueprint, Response, request
from quart_schema import document_querystring, document_response

from api.http import origins
from api.http.bodies import query_number
from api.http.context import current_backend, is_staff
from api.http.responses import json_response
from api.http.roles import allow
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.records import Wire
from turnkeeper.search import asking
from turnkeeper.search.activity_types import SearchRequest
from turnkeeper.search.sites import Site

_FACET_VALUES = 100

blueprint = Blueprint("search", __name__)


@dataclass
class SearchOptions:
    q: str
    limit: int = 10
    filter: str = ""
    locale: str = ""


class Result(Wire):
    id: str
    title: str
    url: str | None
    snippet: str
    score: float
    relevant: bool
    """Whether it is close enough for an answer to rest on."""
    fields: dict[str, JsonValue]


class Results(Wire):
    """The best first, one for each document."""

    results: list[Result]


class Facets(Wire):
    """The commonest values of each facet, with how many documents have each."""

    facets: dict[str, dict[str, int]]


@blueprint.get("/sites/<id>/search")
@allow("viewer", visitors=True)
@document_querystring(SearchOptions)
@document_response(Results)
async def search(id: str) -> Response:
    """Search by meaning and by words. Repeat `filter=facet=value` to narrow it."""
    backend, site, query = (
        current_backend(),
        await reachable_site(id),
        request.args.get("q", "").strip(),
    )
    if not 0 < len(query) <= asking.MAX_QUERY_CHARS:
        raise RefusedError(
            Code.INVALID_REQUEST, f"q: must have 1 to {asking.MAX_QUERY_CHARS:,} characters."
        )
    pairs = [
        *request.args.getlist("filter"),
        *(f"locale={one}" for one in request.args.getlist("locale")),
    ]
    if len(pairs) > 20:
        raise RefusedError(Code.INVALID_REQUEST, "filter: may be given 20 times.")
    if unknown := set(request.args) - set(SearchOptions.__annotations__):
        detail = f"{min(unknown)[:80]}: is not a parameter. Write a filter as filter=facet=value."
        raise RefusedError(Code.INVALID_REQUEST, detail)
    filters = await asking.checked_filters(
        backend.for_search, id, site, asking.parse_filters(pairs)
    )
    limit = max(query_number("limit", default=10, most=100), 1)
    hits = await asking.search(
        backend.for_search, SearchRequest(query=query, sites={id: filters}, limit=limit)
    )
    return json_response(Results(results=[Result(**dict(hit)) for hit in hits]))


@blueprint.get("/sites/<id>/facets")
@allow("viewer", visitors=True)
@document_response(Facets)
async def facets(id: str) -> Response:
    """What a search can be filtered by."""
    backend, site = current_backend(), await reachable_site(id)
    values = {
        f: await asking.values_of(backend.for_search, id, site, f, _FACET_VALUES)
        for f in site.filterable
    }
    return json_response(Facets(facets=values))


async def reachable_site(id: str) -> Site:
    site = (await current_backend().definitions.catalog()).sites.get(id)
    if site is None or not (site.public or is_staff()):
        remedy = f" Create sites/{id}.yaml and apply it." * is_staff()
        detail = f"There is no {'' if is_staff() else 'public '}site {id!r}.{remedy}"
        raise RefusedError(Code.DEFINITION_NOT_FOUND, detail)
    if not is_staff():
        origins.require_admitted([site])
    if not site.enabled and request.blueprint == blueprint.name:
        raise RefusedError(Code.DISABLED, f"The site {id!r} is disabled.")
    return site
