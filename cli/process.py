"""What the long-running commands share: logging, signals and listening."""

import asyncio
import errno
import gc
import resource
import signal
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress

import uvloop

from cli.logs import start_logging
from turnkeeper.base.errors import SetupError


def run_until_signalled(main: Callable[[asyncio.Event], Awaitable[None]]) -> None:
    """`main` is given an event that is set when the process should end."""
    start_logging()
    _allow_many_connections()
    # Otherwise a full collection walks all that was imported, while turns wait.
    gc.freeze()
    # Only a full collection frees a workflow that has left the cache, so those must not be rare.
    gc.set_threshold(50_000, 1, 1)

    async def run() -> None:
        stop = asyncio.Event()
        hangup = [] if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else [signal.SIGHUP]
        for number in (signal.SIGINT, signal.SIGTERM, *hangup):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
        await main(stop)

    uvloop.run(run())


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SetupError(
                f"Port {port} is already in use: stop the program that has it, or choose another "
                "with --port."
            ) from error
        raise SetupError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error


def address_of(host: str, port: int) -> str:
    reachable = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)  # noqa: S104 - not a bind
    return f"http://[{reachable}]:{port}" if ":" in reachable else f"http://{reachable}:{port}"


def _allow_many_connections() -> None:
    """An event stream takes two descriptors, and the usual soft limit is 1,024 or less."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 65_536 if hard == resource.RLIM_INFINITY else min(hard, 65_536)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
