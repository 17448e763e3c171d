"""A webhook receiver on loopback."""

import json
import threading
import time
from contextlib import suppress
from typing import NamedTuple

from tests.support.loopback import LoopbackServer, QuietHandler


class Delivery(NamedTuple):
    headers: dict
    body: bytes
    path: str
    at: float

    @property
    def data(self):
        return json.loads(self.body)["data"]


class Receiver(LoopbackServer):
    """Answers with each of `script` and then the last: a status, or an event to wait for."""

    def __init__(self, *script, body=b'{"id": 7}', headers=()):
        super().__init__(_Handler)
        self.headers = dict(headers)
        self.url += "/hook"
        self.script, self.body, self.deliveries = list(script) or [200], body, []


class _Handler(QuietHandler):
    def do_POST(self):  # noqa: N802
        server, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        # Its sender died before it had sent the whole request.
        if len(body) < int(self.headers["Content-Length"]):
            return
        server.deliveries.append(Delivery(dict(self.headers), body, self.path, time.monotonic()))
        status = server.script.pop(0) if len(server.script) > 1 else server.script[0]
        if isinstance(status, threading.Event):
            status.wait(120)
            status = 200
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Location", server.url)
            self.send_header("Set-Cookie", "cart=77; Path=/")
            for name, value in server.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(server.body)
