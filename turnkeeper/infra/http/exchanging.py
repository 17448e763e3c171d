"""Sending one request, and knowing whether it may have arrived."""

import asyncio
from collections.abc import Mapping
from functools import cache
from typing import Any

import httpx

from turnkeeper.base.exchanges import REPEATABLE_METHODS, Exchange, judged
from turnkeeper.base.version import __version__
from turnkeeper.infra.http.cookies import no_cookies
from turnkeeper.infra.http.replies import read_reply


@cache
def _client(_: asyncio.AbstractEventLoop, *, reusing: bool) -> httpx.AsyncClient:
    return httpx.AsyncClient(
        headers={"User-Agent": f"turnkeeper/{__version__}", "Accept-Encoding": "gzip"},
        cookies=no_cookies(),
        timeout=None,  # noqa: S113
        limits=httpx.Limits(max_connections=None, max_keepalive_connections=20 if reusing else 0),
    )


async def exchange(
    method: str, url: httpx.URL, headers: Mapping[str, str], content: bytes | None, deadline: float
) -> tuple[Exchange, str | None]:
    """With where a redirect points, which is not followed. `deadline` is by the loop's clock."""
    was_sent = False

    async def note(event: str, details: Mapping[str, Any]) -> None:
        nonlocal was_sent
        if event.endswith("send_request_headers.started"):
            was_sent = details["request"].method != b"CONNECT"

    # A kept connection may have been closed, and a POST that is lost on it cannot be sent again.
    client = _client(asyncio.get_running_loop(), reusing=method in REPEATABLE_METHODS)
    encoded = {name.encode(): value.encode() for name, value in headers.items()}
    request = client.build_request(
        method, url, headers=httpx.Headers(encoded), content=content, extensions={"trace": note}
    )
    try:
        async with asyncio.timeout_at(deadline):
            response = await client.send(request, stream=True)
    # Their messages can quote the address or a header.
    except (TimeoutError, httpx.HTTPError, httpx.InvalidURL) as error:
        if not was_sent:
            return Exchange(problem="it could not be reached", transient=True), None
        is_late = isinstance(error, TimeoutError)
        problem = "it did not answer in time" if is_late else "it broke off without an answer"
        return Exchange(problem=problem, transient=True, in_doubt=True), None
    try:
        location = response.headers.get("location") if response.is_redirect else None
        return judged(await read_reply(response, deadline)), location
    finally:
        await response.aclose()
