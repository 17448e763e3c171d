"""Which other sites' pages may call the API: those that a definition lists in `origins`."""

from collections.abc import Iterable

from quart import Response, request

from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.records import Offered
from turnkeeper.projects.catalog import Catalog


def foreign_origin() -> str | None:
    """The calling page's origin, unless it is one of ours or the caller is no browser."""
    origin = request.origin
    # A proxy may rewrite Host, so the browser's own word comes first. Plain HTTP has none.
    if site := request.headers.get("Sec-Fetch-Site"):
        return None if site in ("same-origin", "none") else origin
    return origin if origin and origin.partition("://")[2] != request.host else None


def admits(party: Offered) -> bool:
    origin = foreign_origin()
    return origin is None or party.admits(origin)


def require_admitted(parties: Iterable[Offered | None]) -> None:
    """The first party decides: a model beside an agent needs no list of its own."""
    party = next(iter(parties), None)
    if (origin := foreign_origin()) and not (party and party.admits(origin)):
        detail = f"Pages of {origin[:200]} may not use this. Add that address to its `origins`."
        raise RefusedError(Code.ORIGIN_NOT_ALLOWED, detail)


def share(response: Response, catalog: Catalog, origin: str) -> None:
    """Cookies are never allowed, so another site cannot borrow an admin's session."""
    parties = (version.body for version in catalog.published.values())
    if any(isinstance(party, Offered) and party.admits(origin) for party in parties):
        allow(response, origin)


def allow(response: Response, origin: str) -> None:
    response.access_control_allow_origin = origin
    response.headers["Access-Control-Expose-Headers"] = "Location, Retry-After, X-Conversation-Id"
    if asked := request.headers.get("Access-Control-Request-Method"):
        response.headers["Access-Control-Allow-Methods"] = asked
        response.access_control_allow_headers = request.access_control_request_headers
        response.access_control_max_age = 600
