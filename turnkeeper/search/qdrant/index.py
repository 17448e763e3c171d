"""Reaching Qdrant without holding up the event loop.

Local mode computes in Python and would hold the GIL, so it gets a process of its own. It allows
only one client, so only the worker that has the folder's lock may use it.
"""

import asyncio
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from turnkeeper.infra.environment import Connections
from turnkeeper.search.qdrant.points import Chunk, Match, Query


class QdrantError(Exception):
    pass


class Index:
    def __init__(self, connections: Connections, usual_folder: Path) -> None:
        self.prefix = connections.mongodb_database
        self._connections = connections
        self._folder = (connections.qdrant_path or usual_folder) / self.prefix
        self._lock = FileLock(f"{self._folder}.lock", blocking=False)
        self._threads = ThreadPoolExecutor(8 if connections.qdrant_url else 1, "qdrant")
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def is_ours(self) -> bool:
        return bool(self._connections.qdrant_url) or self._lock.is_locked

    def try_to_take(self) -> bool:
        if not self.is_ours:
            self._folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with suppress(Timeout):
                self._lock.acquire()
        return self.is_ours

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._end_process()
        self._lock.release()

    def _end_process(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            # Leaving the block closes its pipes and reaps it.
            with suppress(OSError), process:
                pass

    async def names(self) -> list[str]:
        return [
            name for name in await self._call("names") if name.rpartition("-")[0] == self.prefix
        ]

    async def create(self, name: str, dimensions: int) -> None:
        await self._call("create", name, dimensions)

    async def drop(self, name: str) -> None:
        await self._call("drop", name)

    async def count(self, name: str) -> int:
        return int(await self._call("count", name))

    async def replace(self, name: str, chunks: list[Chunk], gone: list[tuple[str, int]]) -> None:
        await self._call("replace", name, chunks, gone)

    async def search(self, name: str, query: Query) -> list[Match]:
        return list(await self._call("search", name, query))

    async def _call(self, method: str, *arguments: object) -> Any:
        ask = self._ask_server if self._connections.qdrant_url else self._ask_process
        return await asyncio.get_running_loop().run_in_executor(
            self._threads, ask, method, arguments
        )

    @cached_property
    def _server(self) -> object:
        from qdrant_client import QdrantClient

        from turnkeeper.search.qdrant.collections import Collections

        url, key = self._connections.qdrant_url, self._connections.qdrant_api_key
        secret = key.get_secret_value() if key else None
        return Collections(QdrantClient(url, api_key=secret, timeout=30, check_compatibility=False))

    def _ask_server(self, method: str, arguments: tuple[object, ...]) -> Any:
        try:
            return getattr(self._server, method)(*arguments)
        except Exception as error:
            raise QdrantError(f"The Qdrant server failed ({type(error).__name__}).") from error

    def _ask_process(self, method: str, arguments: tuple[object, ...]) -> Any:
        if self._process is None or self._process.poll() is not None:
            self._end_process()
            module, pipe = "turnkeeper.search.qdrant.collections", subprocess.PIPE
            command = [sys.executable, "-P", "-m", module, str(self._folder)]
            self._process = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, start_new_session=True
            )
        requests, answers = self._process.stdin, self._process.stdout
        assert requests and answers  # noqa: PT018 - narrows the types
        try:
            pickle.dump((method, arguments), requests)
            requests.flush()
            result, failure = pickle.load(answers)  # noqa: S301 - from our own child
        except (EOFError, OSError, ValueError, pickle.UnpicklingError) as error:
            self._end_process()
            raise QdrantError("Local Qdrant ended. If that goes on, delete its folder.") from error
        if failure:
            raise QdrantError(f"Local Qdrant failed: {failure}")
        return result
