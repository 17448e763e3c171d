"""Running a program that may try to take too much time, memory or processes."""

import asyncio
import os
import signal
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

import psutil

_WATCH_SECONDS = 0.05
_KEPT_ERROR_BYTES = 2000

Cap = Literal["time", "memory", "processes", "output"]


class Caps(NamedTuple):
    seconds: float
    memory_bytes: int
    output_bytes: int
    processes: int = 16


class Ended(NamedTuple):
    status: int
    output: bytes
    errors: str


class OverCapError(Exception):
    def __init__(self, cap: Cap) -> None:
        super().__init__(cap)
        self.cap = cap


async def run_capped(
    command: Sequence[str], given: bytes, caps: Caps, environment: Mapping[str, str]
) -> Ended:
    """However this ends, nothing that it started is left running."""
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *command,
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        env=dict(environment),
        start_new_session=True,
    )
    assert process.stdout and process.stderr  # noqa: PT018 - narrows the types
    try:
        async with asyncio.timeout(caps.seconds), asyncio.TaskGroup() as tasks:
            tasks.create_task(_feed(process, given))
            output = tasks.create_task(_read(process.stdout, caps.output_bytes))
            errors = tasks.create_task(_read(process.stderr, caps.output_bytes))
            watching = tasks.create_task(_watch(process.pid, caps))
            status = await process.wait()
            watching.cancel()
    except* TimeoutError:
        raise OverCapError("time") from None
    except* OverCapError as group:
        raise group.exceptions[0] from None
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await asyncio.shield(process.communicate())
    tail = errors.result()[-_KEPT_ERROR_BYTES:].decode(errors="replace").strip()
    return Ended(status, output.result(), tail)


async def _feed(process: asyncio.subprocess.Process, given: bytes) -> None:
    assert process.stdin
    # A program may end without reading. uvloop reports that as a RuntimeError.
    with suppress(ConnectionError, RuntimeError):
        process.stdin.write(given)
        await process.stdin.drain()
    process.stdin.close()


async def _read(stream: asyncio.StreamReader, most: int) -> bytes:
    try:
        await stream.readexactly(most + 1)
    except asyncio.IncompleteReadError as whole:
        return whole.partial
    raise OverCapError("output")


async def _watch(pid: int, caps: Caps) -> None:
    """A resource limit holds for one process at a time, so the total is watched from outside."""
    while True:
        await asyncio.sleep(_WATCH_SECONDS)
        sizes = await asyncio.to_thread(_sizes, pid)
        if len(sizes) > caps.processes:
            raise OverCapError("processes")
        if sum(sizes) > caps.memory_bytes:
            raise OverCapError("memory")


def _sizes(pid: int) -> list[int]:
    family, sizes = [], []
    with suppress(psutil.Error):
        family = [root := psutil.Process(pid), *root.children(recursive=True)]
    for member in family:
        with suppress(psutil.Error):
            sizes.append(member.memory_info().rss)
    return sizes
