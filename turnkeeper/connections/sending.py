"""Sending one request through a connection. Only workers do, since only they have its secrets."""

import asyncio
import json
import os
from urllib.parse import urlencode

import httpx

from turnkeeper.base.exchanges import READING_METHODS, Exchange, Request
from turnkeeper.connections import requests
from turnkeeper.connections.credentials import (
    Credentials,
    Variables,
    credentials_of,
    variable,
    without_secrets,
)
from turnkeeper.connections.definition import Connection
from turnkeeper.connections.requests import RequestError
from turnkeeper.connections.tokens import token_for
from turnkeeper.infra.http.exchanging import exchange

_MOST_REDIRECTS = 3
_MAX_QUERY_CHARS = 16_000


async def send(
    connection: Connection, request: Request, variables: Variables = os.environ
) -> Exchange:
    """It never raises, and never repeats what the service may have acted on."""
    try:
        credentials = credentials_of(connection, variables)
        url = _url(credentials, request)
        content, media_type = _content(request)
        headers = _headers(connection, request, media_type) | _lowered(credentials.headers)
        token = None
        # A second time only with a new token, after a 401.
        for _ in range(2):
            if oauth := connection.oauth:
                issued = await token_for(oauth, variables, connection.timeout, refused=token)
                if isinstance(issued, Exchange):
                    return issued
                token, headers["authorization"] = issued, f"Bearer {issued}"
                credentials.secrets |= {token, variable(oauth.client_secret_env, variables)}
            sent = await _following(credentials, request, url, headers, content, connection.timeout)
            if not (oauth and sent.reply and sent.reply.status == 401):
                break
    except RequestError as error:
        return Exchange(problem=str(error))
    return sent._replace(reply=sent.reply and without_secrets(sent.reply, credentials.secrets))


async def _following(
    credentials: Credentials,
    request: Request,
    url: httpx.URL,
    headers: dict[str, str],
    content: bytes | None,
    seconds: float,
) -> Exchange:
    deadline, reads = asyncio.get_running_loop().time() + seconds, request.method in READING_METHODS
    for _ in range(_MOST_REDIRECTS + 1):
        sent, location = await exchange(request.method, url, headers, content, deadline)
        # Only 307 and 308 promise that nothing was done, and ask for the same request again.
        if not (location and sent.reply and (reads or sent.reply.status in (307, 308))):
            return sent
        if (target := _within(credentials, url, location)) is None:
            return Exchange(sent.reply, "it redirected to an address outside the connection's")
        url = target
    return Exchange(sent.reply, f"it redirected more than {_MOST_REDIRECTS} times")


def _within(credentials: Credentials, url: httpx.URL, location: str) -> httpx.URL | None:
    base = credentials.url
    try:
        target = url.join(location)
    except (httpx.InvalidURL, ValueError):
        return None
    path = target.raw_path.partition(b"?")[0].decode()
    is_below = f"{path}/".startswith(f"{base.raw_path.decode().rstrip('/')}/")
    is_here = (target.scheme, target.netloc, target.userinfo) == (base.scheme, base.netloc, b"")
    if not (is_here and is_below) or requests.climbs(path):
        return None
    return target.copy_merge_params(tuple(credentials.query)) if credentials.query else target


def _url(credentials: Credentials, request: Request) -> httpx.URL:
    path, base = requests.check_path(request.path), credentials.url.raw_path.decode()
    pairs = list(requests.as_pairs(request.query))
    if taken := {name.partition("[")[0] for name, _ in pairs} & {*dict(credentials.query)}:
        raise RequestError(f"the connection sets {min(taken)!r} in the query itself")
    if len(query := urlencode(pairs + credentials.query)) > _MAX_QUERY_CHARS:
        raise RequestError(f"its query is longer than {_MAX_QUERY_CHARS:,} characters")
    target = (base.rstrip("/") + path if path else base) + (f"?{query}" if query else "")
    return credentials.url.copy_with(raw_path=target.encode())


def _content(request: Request) -> tuple[bytes | None, str]:
    body = request.body
    if body is None or isinstance(body, bytes):
        return body, "application/json" if body else ""
    if request.body_format == "json":
        return json.dumps(body, ensure_ascii=False).encode(), "application/json"
    if not isinstance(body, dict):
        raise RequestError("a form's body must be a record")
    return urlencode(list(requests.as_pairs(body))).encode(), "application/x-www-form-urlencoded"


def _headers(connection: Connection, request: Request, media_type: str) -> dict[str, str]:
    headers = {"accept": "application/json, */*;q=0.8"}
    headers |= {"content-type": media_type} if media_type else {}
    headers |= {"idempotency-key": request.idempotency_key} if request.idempotency_key else {}
    for name, value in request.headers.items():
        try:
            requests.check_header_name(name)
        except ValueError:
            raise RequestError(f"it may not set the header {name!r}") from None
        if connection.sets_header(name):
            raise RequestError(f"the connection sets the header {name!r} itself")
        if value is not None:
            headers[name.lower()] = requests.as_text(value).strip()
            if not headers[name.lower()].isprintable():
                raise RequestError(f"the header {name!r} would hold a control character")
    return headers


def _lowered(headers: dict[str, str]) -> dict[str, str]:
    return {name.lower(): value for name, value in headers.items()}
