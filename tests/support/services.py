"""Temporal, MongoDB and Valkey for a whole run. Deployments keep apart on them by name."""

import io
import json
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.support.processes import TURNKEEPER, Up

_SECONDS_TO_DOWNLOAD = 900


class Services(ExitStack):
    def __init__(self):
        super().__init__()
        self.folder = Path(self.enter_context(TemporaryDirectory()), "data")
        self._up = Up(self.folder, "--no-worker", command=TURNKEEPER)
        self.callback(self._stop_quietly)

    def wait_until_ready(self):
        self._up.wait_for("ready at", seconds=_SECONDS_TO_DOWNLOAD)

    def _stop_quietly(self):
        with redirect_stdout(io.StringIO()):
            self._up.close()


def addresses_in(folder):
    return json.loads((folder / "stack.json").read_text())["connections"]
