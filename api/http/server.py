"""Serving the application. Uvicorn was chosen by `benchmarks/asgi_servers.py`."""

import asyncio
import socket
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from api.http.app import create_app
from turnkeeper.backend import Backend
from turnkeeper.models.observing import observed_by
from turnkeeper.search.upkeep import load_ahead

_SECONDS_TO_FINISH = 1


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The caller handles signals, so that the backend is closed after the server."""
        yield

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        # Event streams never end by themselves. Their clients resume elsewhere.
        asyncio.get_running_loop().call_later(_SECONDS_TO_FINISH, self._hang_up)
        await super().shutdown(sockets)

    def _hang_up(self) -> None:
        for connection in list(self.server_state.connections):
            connection.transport.abort()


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
        # Longer than clients and proxies keep an idle connection (Caddy, two minutes). Otherwise
        # a request could be sent on one just as it is closed.
        timeout_keep_alive=130,
    )
    server = _Server(config)
    stopping = asyncio.ensure_future(stop.wait())
    stopping.add_done_callback(lambda _: setattr(server, "should_exit", True))
    with observed_by(backend.meter):
        loading = asyncio.create_task(load_ahead(backend.for_search, lambda site: site.public))
        try:
            await server.serve([listener])
        finally:
            loading.cancel()
