"""A connection's address and secrets, from the worker's environment."""

import base64
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from urllib.parse import quote, quote_plus

import httpx
from pydantic import JsonValue

from turnkeeper.base.exchanges import Reply
from turnkeeper.connections.definition import Connection
from turnkeeper.connections.requests import RequestError, as_text

Variables = Mapping[str, str | None]

_HIDDEN = "[secret]"
# Anything shorter would be found in ordinary data.
_SHORTEST_SECRET = 8


@dataclass(repr=False)
class Credentials:
    url: httpx.URL
    headers: dict[str, str]
    query: list[tuple[str, str]]
    secrets: set[str]


def variable(name: str, variables: Variables) -> str:
    if not (value := (variables.get(name) or "").strip()):
        raise RequestError(f"it needs {name}, which is not set")
    return value


def address(written: str | None, name: str | None, variables: Variables) -> httpx.URL:
    try:
        url = httpx.URL(written or variable(str(name), variables))
        is_valid = url.scheme in ("http", "https") and url.host and (url.port or 0) < 2**16
    except (httpx.InvalidURL, UnicodeError):
        is_valid = False
    if not is_valid:
        raise RequestError(f"{name or 'its url'} is not a web address")
    if url.userinfo:
        raise RequestError(f"{name or 'its url'} holds a username. Put that under 'basic'")
    return url.copy_with(fragment=None)


def basic_header(username: str, password: str) -> str:
    return f"Basic {base64.b64encode(f'{username}:{password}'.encode()).decode()}"


def credentials_of(connection: Connection, variables: Variables) -> Credentials:
    url = address(connection.url, connection.url_env, variables)
    headers = {name: variable(held, variables) for name, held in connection.headers_env.items()}
    for name, value in headers.items():
        if not value.isprintable():
            raise RequestError(f"{connection.headers_env[name]} holds a control character")
    query = [(name, variable(held, variables)) for name, held in connection.query_env.items()]
    secrets = {value for _, value in query}
    secrets |= set(url.params.values()) if connection.url_env else set()
    if basic := connection.basic:
        username = basic.username or variable(str(basic.username_env), variables)
        password = variable(basic.password_env, variables) if basic.password_env else ""
        headers["Authorization"] = basic_header(username, password)
        secrets.add(password or username)
    # Also without the word before it, such as Bearer.
    secrets |= {part for value in headers.values() for part in (value, value.split()[-1])}
    return Credentials(
        url.copy_with(query=None),
        connection.headers | headers,
        url.params.multi_items() + query,
        secrets,
    )


def without_secrets(reply: Reply, secrets: Collection[str]) -> Reply:
    """A service may quote what it was sent, above all in an error."""
    spellings = {
        spelling
        for secret in secrets
        if len(secret) >= _SHORTEST_SECRET
        for spelling in (secret, quote(secret, safe=""), quote_plus(secret))
    }
    if not spellings:
        return reply
    pattern = re.compile("|".join(map(re.escape, sorted(spellings, key=len, reverse=True))))

    def hide(value: JsonValue) -> JsonValue:
        if isinstance(value, dict):
            return {pattern.sub(_HIDDEN, key): hide(child) for key, child in value.items()}
        if isinstance(value, list):
            return [hide(item) for item in value]
        return pattern.sub(_HIDDEN, str(value)) if pattern.search(str(value)) else value

    value = hide(reply.value)
    # JSON has several ways to spell a character, so its text cannot be searched.
    text = pattern.sub(_HIDDEN, reply.text) if value == reply.value else as_text(value)
    return reply._replace(text=text, value=value)
