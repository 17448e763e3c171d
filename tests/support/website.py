"""An outside web service on loopback."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit


class Page(NamedTuple):
    body: object = ""
    status: int = 200
    headers: tuple = (("Content-Type", "text/html"),)


class Request(NamedTuple):
    path: str
    query: dict
    headers: dict
    body: bytes


class Website(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self, pages=(), host="127.0.0.1"):
        super().__init__((host, 0), _Handler)
        self.url = f"http://{host}:{self.server_port}"
        self.pages, self.requests = dict(pages), []
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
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
