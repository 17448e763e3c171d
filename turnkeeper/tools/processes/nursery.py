"""The process that tool processes are forked from, which spares each the cost of starting Python.

It runs none of the project's code. When the worker ends, however it does, so do they all.
"""

import gc
import logging
import os
import signal
import socket
import sys
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from turnkeeper.tools.processes.runner import Runner

NAME_BYTES = 8


def serve(control: socket.socket, project: Path) -> None:
    """A name with a socket asks for a process, and the name alone ends it."""
    children: dict[bytes, int] = {}
    try:
        while True:
            name, descriptors, _, _ = socket.recv_fds(control, NAME_BYTES, 1)
            if not name:
                return
            if descriptors:
                with socket.socket(fileno=descriptors[0]) as channel, suppress(OSError):
                    children[name] = os.fork() or _become_a_runner(control, channel, project)
                    os.setpgid(children[name], 0)
            elif name in children:
                _end(children.pop(name))
    finally:
        for child in children.values():
            _end(child)


def _end(child: int) -> None:
    """With whatever it has started. Until it is reaped here, nothing else can have its id."""
    with suppress(OSError):
        os.killpg(child, signal.SIGKILL)
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)


def _become_a_runner(control: socket.socket, channel: socket.socket, project: Path) -> NoReturn:
    try:
        control.close()
        channel.set_inheritable(False)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        # If a tool uses up the memory, Linux then ends it and not the worker.
        with suppress(OSError):
            Path("/proc/self/oom_score_adj").write_text("1000")
        channel.setblocking(True)
        Runner(channel).serve(project)
    finally:
        os._exit(0)


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    gc.freeze()
    with suppress(ConnectionError):
        serve(socket.socket(fileno=int(sys.argv[1])), Path(sys.argv[2]))
