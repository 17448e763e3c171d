"""An MCP server with sessions, behind a gateway that fails as a test tells it to."""

import json
import uuid
from contextlib import suppress

from tests.support.loopback import LoopbackServer, QuietHandler

_TOOLS = [{"name": "pay", "inputSchema": {"type": "object"}}]


class Gateway(LoopbackServer):
    def __init__(self):
        super().__init__(_Handler)
        self.sessions, self.payments = set(), []
        self.statuses = {}
        """By method: what the gateway answers once, after passing the request on."""
        self.gate = None


class _Handler(QuietHandler):
    def do_POST(self):  # noqa: N802
        server = self.server
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        method, session = asked["method"], self.headers["Mcp-Session-Id"]
        if method == "initialize":
            server.sessions.add(session := uuid.uuid4().hex)
        if session not in server.sessions:
            return self._answer(404 if session else 400)
        if "id" not in asked:
            return self._answer(202)
        if method == "tools/call":
            server.payments.append(asked["params"]["arguments"])
            server.gate and server.gate.wait(120)
        if status := server.statuses.pop(method, None):
            return self._answer(status)
        result = {
            "initialize": {
                "protocolVersion": "2025-06-18",
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "till", "version": "1"},
            },
            "tools/list": {"tools": _TOOLS},
            "tools/call": {"content": [{"type": "text", "text": "Paid."}]},
        }[method]
        return self._answer(200, {"jsonrpc": "2.0", "id": asked["id"], "result": result}, session)

    def do_GET(self):  # noqa: N802
        self._answer(405)

    do_DELETE = do_GET  # noqa: N815

    def _answer(self, status, body=None, session=None):
        with suppress(ConnectionError):
            self.send_response(status)
            if body:
                self.send_header("Content-Type", "application/json")
                self.send_header("Mcp-Session-Id", session)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode() if body else b"")
