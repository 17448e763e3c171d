"""Fetching a page whose address a model chose. Only public addresses are connected to."""

import asyncio
import socket
from collections.abc import Awaitable, Callable, Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import NamedTuple

import httpx

from turnkeeper.base.errors import ToolError
from turnkeeper.base.settings import MEGABYTE
from turnkeeper.base.version import __version__

MAX_BYTES = 5 * MEGABYTE
MAX_REDIRECTS = 5
WEB_PAGES = ("text/html", "application/xhtml+xml")

_HEADERS = {
    "User-Agent": f"Mozilla/5.0 (compatible; turnkeeper/{__version__})",
    # Compressed, a small response could unpack to any size.
    "Accept-Encoding": "identity",
}
_NAT64 = ip_network("64:ff9b::/96")

Resolver = Callable[[str], Awaitable[list[str]]]


class GoneError(ToolError):
    pass


class Page(NamedTuple):
    url: str
    media_type: str
    charset: str | None
    content: bytes


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(entry[4][0]) for entry in found))


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        translated = IPv4Address(int(address) & 0xFFFF_FFFF) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(inner)
        if address.is_site_local:
            return False
    return address.is_global and not (address.is_multicast or address.is_reserved)


async def fetch(
    url: str,
    also_allowed: Sequence[str] = (),
    resolver: Resolver = resolve,
    max_bytes: int = MAX_BYTES,
) -> Page:
    try:
        target = httpx.URL(url if "://" in url else f"https://{url}")
        for _ in range(MAX_REDIRECTS + 1):
            result = await _get(
                target, await _checked_addresses(target, also_allowed, resolver), max_bytes
            )
            if isinstance(result, Page):
                return result
            target = target.join(result)
    except (httpx.InvalidURL, UnicodeError, OverflowError) as error:
        raise ToolError("That is not a valid web address.") from error
    except httpx.HTTPError as error:
        raise ToolError(f"The page could not be fetched ({type(error).__name__}).") from error
    raise ToolError(f"The page redirects more than {MAX_REDIRECTS} times.")


async def _checked_addresses(
    url: httpx.URL, allowed: Sequence[str], resolver: Resolver
) -> list[str]:
    if url.scheme not in ("http", "https") or not url.host or url.userinfo:
        raise ToolError("Only http and https addresses, without a password, can be fetched.")
    try:
        addresses = await resolver(url.raw_host.decode())
    except OSError as error:
        raise ToolError(f"The host {url.host} was not found.") from error
    networks = [ip_network(network) for network in allowed]
    for address in map(ip_address, addresses):
        if not is_public(address) and not any(address in network for network in networks):
            raise ToolError(f"Refused: {url.host} is not a public address.")
    return addresses


async def _get(url: httpx.URL, addresses: list[str], max_bytes: int) -> Page | str:
    """The page, or where it redirects. By address, so that a second lookup cannot differ."""
    headers = {**_HEADERS, "Host": url.netloc.decode()}
    # No proxy, which would look the name up again, and no pool, which is keyed by address.
    client = await asyncio.to_thread(
        httpx.AsyncClient, trust_env=False, timeout=httpx.Timeout(10, connect=4)
    )
    async with client:
        for address in addresses[:4]:
            try:
                async with client.stream(
                    "GET",
                    url.copy_with(host=address),
                    headers=headers,
                    extensions={"sni_hostname": url.raw_host.decode()},
                ) as response:
                    return await _read(url, response, max_bytes)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                continue
    raise ToolError(f"No connection could be made to {url.host}.")


async def _read(url: httpx.URL, response: httpx.Response, max_bytes: int) -> Page | str:
    if response.has_redirect_location:
        return response.headers["Location"]
    if not response.is_success:
        kind = GoneError if response.status_code in (404, 410) else ToolError
        raise kind(f"The page answered HTTP {response.status_code}.")
    if response.headers.get("Content-Encoding", "identity").count(","):
        raise ToolError("The page is compressed more than once.")
    content = bytearray()
    async for chunk in response.aiter_bytes():
        content += chunk
        if len(content) > max_bytes:
            raise ToolError(f"The page is larger than {max_bytes // MEGABYTE} MB.")
    media_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    return Page(str(url), media_type, response.charset_encoding, bytes(content))
