"""Another system's HTTP API, on loopback."""

import json
import socket
import threading
from contextlib import suppress
from email.message import Message
from typing import NamedTuple

from tests.support.loopback import LoopbackServer, QuietHandler

HANG_UP = object()


class Seen(NamedTuple):
    method: str
    target: str
    headers: Message
    body: bytes


class Served(NamedTuple):
    status: int = 200
    body: object = b""
    """Anything but bytes is sent as JSON."""
    headers: dict = {}  # noqa: RUF012


class OutsideApi(LoopbackServer):
    """Answers with each of `script` and then the last.

    Each is a `Served`, a function that makes one of a `Seen`, an event to wait for, or `HANG_UP`.
    """

    def __init__(self, *script):
        super().__init__(_Handler)
        self.script, self.seen = list(script) or [Served()], []

    @property
    def lines(self):
        return [f"{one.method} {one.target}" for one in self.seen]


class _Handler(QuietHandler):
    def serve(self):
        script, body = self.server.script, self.rfile.read(int(self.headers["Content-Length"] or 0))
        self.server.seen.append(seen := Seen(self.command, self.path, self.headers, body))
        step = script.pop(0) if len(script) > 1 else script[0]
        if isinstance(step, threading.Event):
            step.wait(120)
            step = Served()
        if step is HANG_UP:
            self.connection.shutdown(socket.SHUT_RDWR)
            return
        status, content, headers = step(seen) if callable(step) else step
        if not isinstance(content, bytes):
            content = json.dumps(content).encode()
            headers = {"Content-Type": "application/json", **headers}
        with suppress(ConnectionError):
            self.send_response(status)
            for name, value in {"Content-Length": len(content), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = serve  # noqa: N815
