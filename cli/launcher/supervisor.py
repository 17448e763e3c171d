"""Starts programs, restarts them when they die, and leaves none behind.

Each runs in a session of its own, so that Ctrl-C reaches only the supervisor, which can then stop
them in order, and so that their own children can be ended with them.
"""

import asyncio
import os
import signal
import subprocess
import sys
import time
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import click
import psutil

from cli.data_folder import DataFolder, RunningProcess
from cli.launcher import reaper
from turnkeeper.base.errors import SetupError

_START_SECONDS = 120
_STOP_SECONDS = 8
_QUICK_EXIT_SECONDS = 10
_MOST_QUICK_FAILURES = 5


@dataclass(frozen=True)
class Program:
    name: str
    command: Sequence[object]
    address: tuple[str, int] | None = None
    """It has started once it accepts connections here."""
    environment: Mapping[str, str] = field(default_factory=dict)
    shares_terminal: bool = False
    """Otherwise its output goes to the data folder's logs."""


class Supervisor:
    def __init__(self, data: DataFolder, reaper_input: asyncio.StreamWriter) -> None:
        self._data = data
        self._reaper_input = reaper_input
        self._running: dict[str, asyncio.subprocess.Process] = {}
        self._programs: dict[str, Program] = {}
        self._records: dict[str, RunningProcess] = {}
        self._watchers: dict[str, asyncio.Task[None]] = {}
        self.given_up: asyncio.Future[SetupError] = asyncio.get_running_loop().create_future()

    async def start(self, *programs: Program, essential: bool = True) -> None:
        """Start them side by side. If an essential one keeps failing later, `given_up` says so."""
        for program in programs:
            if (log := self._log_of(program)).exists():
                log.replace(log.with_suffix(".previous.log"))
            self._programs[program.name] = program
            await self._spawn(program)
        for program in programs:
            await self._wait_until_listening(program)
            self._watchers[program.name] = asyncio.create_task(self._watch(program, essential))

    async def run(self, program: Program) -> tuple[int, str]:
        """Run it to its end. Return its exit status and the last line that it wrote."""
        process = await self._spawn(program)
        try:
            return await process.wait(), self._last_words(program)
        finally:
            await self.stop(program.name)

    async def restart(self, name: str) -> None:
        """If it is running."""
        if name in self._watchers:
            click.echo(f"Restarting {name.lower()}.")
            await self.stop(name)
            await self.start(self._programs[name])

    async def stop(self, name: str) -> None:
        if watcher := self._watchers.pop(name, None):
            watcher.cancel()
        await self._end(name)

    async def stop_all(self, last: Sequence[str]) -> None:
        """What uses the services goes first, then the services."""
        await asyncio.gather(
            *(self.stop(name) for name in {*self._watchers, *self._running} - {*last})
        )
        await asyncio.gather(*map(self.stop, last))

    async def _spawn(self, program: Program) -> asyncio.subprocess.Process:
        with ExitStack() as files:
            log = self._log_of(program)
            output = None if program.shares_terminal else files.enter_context(log.open("ab"))
            process = await asyncio.create_subprocess_exec(
                *map(str, program.command),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env={**os.environ, **program.environment},
                start_new_session=True,
            )
        self._running[program.name] = process
        with suppress(psutil.NoSuchProcess):
            created = psutil.Process(process.pid).create_time()
            self._records[program.name] = RunningProcess(pid=process.pid, created=created)
        self._publish_processes()
        return process

    async def _end(self, name: str) -> None:
        if (process := self._running.get(name)) is None:
            return
        with suppress(ProcessLookupError, TimeoutError):
            process.terminate()
            await asyncio.wait_for(process.wait(), _STOP_SECONDS)
        reaper.signal_group(process.pid, signal.SIGKILL)
        await process.wait()
        self._running.pop(name, None)
        self._records.pop(name, None)
        self._publish_processes()

    def _publish_processes(self) -> None:
        groups = " ".join(str(process.pid) for process in self._running.values())
        if not self._reaper_input.is_closing():
            self._reaper_input.write(f"{groups}\n".encode())
        self._data.update_record(processes=dict(self._records))

    async def _wait_until_listening(self, program: Program) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while program.address and not await _accepts(*program.address):
            if self._running[program.name].returncode is not None or time.monotonic() > deadline:
                raise self._failure(program, "did not start")
            await asyncio.sleep(0.05)

    async def _watch(self, program: Program, essential: bool) -> None:
        quick_failures = 0
        while True:
            started = time.monotonic()
            status = await self._running[program.name].wait()
            await self._end(program.name)
            # A kill comes from outside, and says nothing about whether the program can run.
            failed = time.monotonic() - started < _QUICK_EXIT_SECONDS and status != -signal.SIGKILL
            quick_failures = quick_failures + 1 if failed else 0
            if quick_failures >= _MOST_QUICK_FAILURES:
                failure = self._failure(program, "keeps stopping")
                if essential and not self.given_up.done():
                    self.given_up.set_result(failure)
                elif not essential:
                    click.echo(str(failure), err=True)
                return
            click.echo(f"{program.name} stopped (status {status}); starting it again.", err=True)
            await asyncio.sleep(0.1 + quick_failures)
            await self._spawn(program)

    def _failure(self, program: Program, what: str) -> SetupError:
        where = "its message above" if program.shares_terminal else str(self._log_of(program))
        return SetupError(f"{program.name} {what}: see {where}.")

    def _log_of(self, program: Program) -> Path:
        return self._data.subfolder("logs") / f"{program.name.lower()}.log"

    def _last_words(self, program: Program) -> str:
        lines = self._log_of(program).read_text(errors="replace").strip().splitlines()
        return click.unstyle(lines[-1]) if lines else ""


@asynccontextmanager
async def supervising(data: DataFolder, services: Sequence[str]) -> AsyncIterator[Supervisor]:
    await asyncio.to_thread(_end_leftovers, data)
    guard = await asyncio.create_subprocess_exec(
        sys.executable, "-I", "-S", reaper.__file__, stdin=subprocess.PIPE, start_new_session=True
    )
    assert guard.stdin is not None
    supervisor = Supervisor(data, guard.stdin)
    try:
        yield supervisor
    finally:
        try:
            await supervisor.stop_all(last=services)
        finally:
            guard.stdin.close()
            await guard.wait()


def _end_leftovers(data: DataFolder) -> None:
    """Processes of an earlier `up` on this folder. Every service recovers from being killed."""
    leftovers = []
    for record in data.record().processes.values():
        with suppress(psutil.Error):
            process = psutil.Process(record.pid)
            if abs(process.create_time() - record.created) < 2:
                reaper.signal_group(record.pid, signal.SIGKILL)
                leftovers.append(process)
    deadline = time.monotonic() + _STOP_SECONDS
    while any(map(_holds_resources, leftovers)) and time.monotonic() < deadline:
        time.sleep(0.05)


def _holds_resources(process: psutil.Process) -> bool:
    """A zombie, which some containers never collect, has let go once its last thread has."""
    try:
        return process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1
    except psutil.Error:
        return False


async def _accepts(host: str, port: int) -> bool:
    try:
        _, writer = await asyncio.open_connection(host, port)
    except OSError:
        return False
    writer.close()
    return True
