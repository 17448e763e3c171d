"""An outside web service on loopback."""

import json
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from tests.support.loopback import LoopbackServer, QuietHandler


class Page(NamedTuple):
    body: object = ""
    status: int = 200
    headers: tuple = (("Content-Type", "text/html"),)


class Request(NamedTuple):
    path: str
    query: dict
    headers: dict
    body: bytes


class Website(LoopbackServer):
    def __init__(self, pages=(), host="127.0.0.1"):
        super().__init__(_Handler, host)
        self.pages, self.requests = dict(pages), []


class _Handler(QuietHandler):
    def do_GET(self):  # noqa: N802
        url, sent = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(
            Request(url.path, dict(parse_qsl(url.query)), self.headers, sent)
        )
        body, status, headers = self.server.pages.get(url.path, Page(status=404))
        body = body if isinstance(body, str | bytes) else json.dumps(body)
        self.send_response(status)
        for name, value in headers:
            self.send_header(name, value)
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(body if isinstance(body, bytes) else body.encode())

    do_PUT = do_POST = do_GET  # noqa: N815
