"""The worker's side: a process for each call that is under way, and a few kept ready."""

import asyncio
import pickle
import secrets
import socket
import subprocess
import sys
import time
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from turnkeeper.tools.processes import nursery
from turnkeeper.tools.processes.calling import Files, Raised
from turnkeeper.tools.processes.runner import LENGTH_BYTES, Request, Result, Wanted, framed

_SECONDS_TO_IMPORT = 120
_SECONDS_IDLE = 60
_ALWAYS_KEPT = 2
# Each imports the tools, and a burst of those imports could starve the worker.
_STARTED_AT_ONCE = 2


class CrashedError(Exception):
    """Its process ended in the middle of the call."""


@dataclass
class _Process:
    name: bytes
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    idle_since: float = 0

    async def send(self, message: object) -> None:
        self.writer.write(framed(message))
        await self.writer.drain()

    async def receive(self) -> Any:
        length = int.from_bytes(await self.reader.readexactly(LENGTH_BYTES))
        # A tool already has all of the worker's rights.
        return pickle.loads(await self.reader.readexactly(length))  # noqa: S301


class ToolProcesses:
    def __init__(self, project: Path) -> None:
        self._project = project.resolve()
        self._nursery: subprocess.Popen[bytes] | None = None
        self._control: socket.socket | None = None
        self._idle: list[_Process] = []
        self._waiting: deque[asyncio.Future[_Process | Raised]] = deque()
        self._starting: set[asyncio.Task[None] | None] = set()

    async def call(
        self, request: Request, seconds: float, fetch: Callable[[list[str]], Awaitable[Files]]
    ) -> Result | Raised:
        """A timeout or a cancellation ends the process, and whatever it has started."""
        if isinstance(process := await self._take(), Raised):
            return process
        try:
            async with asyncio.timeout(seconds):
                await process.send(request)
                answer: Result | Raised | Wanted = await process.receive()
                while isinstance(answer, Wanted):
                    await process.send(await fetch(answer.files))
                    answer = await process.receive()
        except BaseException as error:
            self._end(process)
            if isinstance(error, asyncio.IncompleteReadError | ConnectionError):
                raise CrashedError from error
            raise
        self._put_back(process)
        return answer

    async def prepare(self) -> None:
        if isinstance(process := await self._take(), _Process):
            self._put_back(process)

    def tidy(self) -> None:
        """Let go of those that a burst left behind."""
        while (
            self._idle[_ALWAYS_KEPT:]
            and self._idle[0].idle_since < time.monotonic() - _SECONDS_IDLE
        ):
            self._end(self._idle.pop(0))

    def close(self) -> None:
        if self._control:
            self._control.close()

    async def _take(self) -> _Process | Raised:
        """Whichever is free first: a new one, or one that has finished a call."""
        while self._idle:
            if not (process := self._idle.pop()).reader.at_eof():
                return process
            self._end(process)
        self._waiting.append(given := asyncio.Future[_Process | Raised]())
        if len(self._starting) < _STARTED_AT_ONCE:
            self._starting.add(asyncio.create_task(self._start_for_those_waiting()))
        try:
            return await given
        except asyncio.CancelledError:
            if (
                given.done()
                and not given.cancelled()
                and isinstance(one := given.result(), _Process)
            ):
                self._put_back(one)
            raise

    async def _start_for_those_waiting(self) -> None:
        while any(not given.done() for given in self._waiting):
            try:
                process = await self._start()
            except OSError as error:
                process = Raised("could not be started", str(error))
            if isinstance(process, _Process):
                self._put_back(process)
            while isinstance(process, Raised) and (given := self._next_waiting()):
                given.set_result(process)
        self._starting.discard(asyncio.current_task())

    def _next_waiting(self) -> asyncio.Future[_Process | Raised] | None:
        while self._waiting:
            if not (given := self._waiting.popleft()).done():
                return given
        return None

    def _put_back(self, process: _Process) -> None:
        if given := self._next_waiting():
            given.set_result(process)
        else:
            process.idle_since = time.monotonic()
            self._idle.append(process)

    async def _start(self) -> _Process | Raised:
        name, (ours, theirs) = secrets.token_bytes(nursery.NAME_BYTES), socket.socketpair()
        with theirs:
            socket.send_fds(self._connected(), [name], [theirs.fileno()])
        process = _Process(name, *await asyncio.open_unix_connection(sock=ours))
        ready: Result | Raised = Raised("could not be started")
        try:
            with suppress(TimeoutError, asyncio.IncompleteReadError, ConnectionError):
                async with asyncio.timeout(_SECONDS_TO_IMPORT):
                    ready = await process.receive()
        finally:
            if isinstance(ready, Raised):
                self._end(process)
        return ready if isinstance(ready, Raised) else process

    def _end(self, process: _Process) -> None:
        process.writer.close()
        if self._control:
            with suppress(OSError):
                self._control.sendall(process.name)

    def _connected(self) -> socket.socket:
        if self._control and self._nursery and self._nursery.poll() is None:
            return self._control
        self.close()
        self._control, theirs = socket.socketpair()
        with theirs:
            # In a session of its own, so that Ctrl-C leaves the worker time to finish its calls.
            self._nursery = subprocess.Popen(
                [sys.executable, "-P", "-m", nursery.__name__, str(theirs.fileno()), self._project],
                stdin=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        return self._control
