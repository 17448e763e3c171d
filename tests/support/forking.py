"""Starting `turnkeeper` commands from a process that has already imported what they need.

Imports take a role several seconds, and the suite starts hundreds. Each is still a process of its
own, which signals reach. The packaging test runs the installed command itself, as `up` does for
its roles.
"""

import multiprocessing
import os
import signal
import subprocess
import sys
from contextlib import suppress

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(["tests.support.preloaded"])


def _run(arguments, streams, cwd, env):
    for number, path in enumerate(streams):
        os.dup2(os.open(path, os.O_WRONLY | os.O_APPEND if number else os.O_RDONLY), number)
    sys.stdin = open(0, closefd=False)  # noqa: SIM115
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    from cli.main import main

    main(arguments, prog_name="turnkeeper")


class Forked:
    """As much of `Popen` as the tests use. The streams are paths."""

    def __init__(self, args, *, stdin, stdout, stderr, cwd, env):
        self.args = args
        streams = [str(path) for path in (stdin, stdout, stderr)]
        self._process = _CONTEXT.Process(target=_run, args=(args[1:], streams, cwd or ".", env))
        self._process.start()
        self.pid = self._process.pid

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)
