"""Serving the application. Uvicorn was chosen by `benchmarks/asgi_servers.py`."""

import asyncio
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from api.app import create_app
from turnkeeper.services.backend import Backend


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The caller handles signals, so that the backend is closed after the server."""
        yield


async def serve(
    backend: Backend, admin_key: str, listener: socket.socket, stop: asyncio.Event
) -> None:
    config = uvicorn.Config(
        create_app(backend, admin_key),
        log_config=None,
        log_level="warning",
        # A path holds a conversation's id, which is the key to it.
        access_log=False,
        server_header=False,
        ws="none",
        # Event streams never end by themselves. Their clients resume elsewhere.
        timeout_graceful_shutdown=1,
    )
    server = _Server(config)
    stopping = asyncio.ensure_future(stop.wait())
    stopping.add_done_callback(lambda _: setattr(server, "should_exit", True))
    await server.serve([listener])
