"""Turnkeeper in a virtual environment other than the one that runs the tests."""

import subprocess
import sys

from tests.support.processes import environment

_UV = [sys.executable, "-m", "uv", "--quiet"]


def call(*command, cwd=None, **variables):
    options = {"cwd": cwd, "env": environment(**variables), "capture_output": True, "text": True}
    result = subprocess.run(list(map(str, command)), **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def install(venv, *requirement, pins, **variables):
    call(*_UV, "venv", "--python", sys.executable, venv)
    options = ("--system-certs", "--python", venv / "bin/python", "--constraint", pins)
    call(*_UV, "pip", "install", *options, *requirement, **variables)
