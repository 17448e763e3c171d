"""An HTTP client that costs almost nothing, because it shares the cores with what it measures."""

import asyncio
import json
import time
from typing import NamedTuple
from urllib.parse import urlsplit

import httptools


class Exchange(NamedTuple):
    body: bytes
    first_token: float | None
    """Seconds from the request, as is `whole`."""
    whole: float


class UnavailableError(Exception):
    """A store missed its deadline, as it may on a crowded machine."""


class Connection:
    def __init__(self, url):
        self._address, self._reader, self._writer, self._used = urlsplit(url), None, None, 0

    def close(self):
        if self._writer:
            self._writer.close()

    async def begin(self, method, path, body=None, accept="application/json"):
        """Send a request, and return the reader of its response."""
        # Uvicorn, as the peer runs it, closes a connection that has been idle for five seconds.
        if time.monotonic() - self._used > 3:
            self.close()
            address = self._address.hostname, self._address.port
            self._reader, self._writer = await asyncio.open_connection(*address)
        content = b"" if body is None else json.dumps(body).encode()
        head = (
            f"{method} {path} HTTP/1.1\r\nHost: {self._address.netloc}\r\nAccept: {accept}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(content)}\r\n\r\n"
        )
        self._began = time.perf_counter()
        self._writer.write(head.encode() + content)
        return self._reader

    async def ask(self, method, path, body=None, accept="application/json"):
        reader, response = await self.begin(method, path, body, accept), _Response()
        parser, first_token = httptools.HttpResponseParser(response), None
        while not response.complete:
            data = await reader.read(1 << 20)
            assert data, "The server hung up"
            if first_token is None and b"word0" in data:
                first_token = time.perf_counter() - self._began
            parser.feed_data(data)
        whole, self._used = time.perf_counter() - self._began, time.monotonic()
        if parser.get_status_code() == 503:
            raise UnavailableError(response.body)
        assert parser.get_status_code() < 300, response.body
        return Exchange(bytes(response.body), first_token, whole)

    async def json(self, method, path, body=None):
        return json.loads((await self.ask(method, path, body)).body)


class _Response:
    def __init__(self):
        self.body, self.complete = bytearray(), False

    def on_body(self, piece):
        self.body += piece

    def on_message_complete(self):
        self.complete = True
