"""A webhook receiver on loopback."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Delivery(NamedTuple):
    headers: dict
    body: bytes

    @property
    def data(self):
        return json.loads(self.body)["data"]


class Receiver(ThreadingHTTPServer):
    """Answers with each of `script` and then the last: a status, or an event to wait for."""

    daemon_threads = True

    def __init__(self, *script, body=b'{"id": 7}'):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/hook"
        self.script, self.body, self.deliveries = list(script) or [200], body, []
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        server.deliveries.append(Delivery(dict(self.headers), body))
        status = server.script.pop(0) if len(server.script) > 1 else server.script[0]
        if isinstance(status, threading.Event):
            status.wait(120)
            status = 200
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Location", server.url)
            self.end_headers()
            self.wfile.write(server.body)
