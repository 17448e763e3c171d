"""Calls to services whose address the operator chose: Open-Meteo and Yahoo Finance."""

from functools import cache
from typing import Any

import httpx

from turnkeeper.base.errors import ToolError
from turnkeeper.base.version import __version__
from turnkeeper.infra.http.cookies import no_cookies


@cache
def _client() -> httpx.AsyncClient:
    agent = f"Mozilla/5.0 (compatible; turnkeeper/{__version__})"
    return httpx.AsyncClient(headers={"User-Agent": agent}, cookies=no_cookies(), timeout=10)


async def get_json(service: str, base: str, path: str, **query: str | float) -> dict[str, Any]:
    """A query in `base`, such as an API key, is sent too."""
    root = httpx.URL(base)
    url = root.copy_with(raw_path=f"{root.path.rstrip('/')}{path}".encode())
    try:
        response = await _client().get(url, params=root.params.merge(query))
    except httpx.HTTPError as error:
        raise ToolError(f"{service} could not be reached.") from error
    try:
        body = response.json()
    except ValueError:
        body = None
    # Both explain a bad parameter or an unknown symbol in JSON.
    if isinstance(body, dict) and response.status_code in (200, 400, 404, 422):
        return body
    busy = " It is limiting requests." if response.status_code == 429 else ""
    raise ToolError(f"{service} gave no usable answer (HTTP {response.status_code}).{busy}")
