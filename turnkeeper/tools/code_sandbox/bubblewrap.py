"""The sandbox: new namespaces that hold only Python, its libraries and two empty folders."""

import asyncio
import json
import os
import secrets
import shutil
import sys
import sysconfig
from base64 import b64encode
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from pydantic import Base64Bytes, BaseModel, ValidationError

from turnkeeper.base.errors import ToolError
from turnkeeper.base.settings import MEGABYTE
from turnkeeper.infra.capped_process import Caps, OverCapError, run_capped

SECONDS = 30
MEMORY_BYTES = 1024 * MEGABYTE
PROCESSES = 32
FILE_COUNT = 20
FILE_BYTES = 20 * MEGABYTE
_FOLDER_BYTES = 128 * MEGABYTE
_OUTPUT_CHARS = 12_000
_SECONDS_TO_START_AND_END = 10

_SYSTEM_LIBRARIES = (
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/usr/local/lib",
    "/etc/ld.so.cache",
)
_VARIABLES = {
    "HOME": "/tmp",  # noqa: S108 - its own tmpfs
    "LANG": "C.UTF-8",
    "MPLBACKEND": "Agg",
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
}


class CodeResult(BaseModel):
    status: int | None
    """None if its time ran out."""
    printed: str
    files: dict[str, Base64Bytes]
    left_out: int


class CodeSandbox:
    def __init__(self, program: str | None, seconds: float = SECONDS) -> None:
        self._program = shutil.which(program or "bwrap")
        self._seconds = seconds
        self._at_once = asyncio.Semaphore(max(os.cpu_count() or 1, 2))
        self._probe: asyncio.Task[str] | None = None

    async def obstacle(self) -> str:
        """Why no code can run here; empty if it can."""
        self._probe = self._probe or asyncio.create_task(self._try())
        return await asyncio.shield(self._probe)

    async def run(self, code: str, given: Mapping[str, bytes]) -> CodeResult:
        if obstacle := await self.obstacle():
            raise ToolError(obstacle)
        async with self._at_once:
            return await self._run(code, given)

    async def _try(self) -> str:
        off = "The code interpreter is off, because"
        if sys.platform != "linux":
            return f"{off} its sandbox, bubblewrap, runs only on Linux."
        if not self._program:
            return f"{off} bubblewrap is not installed. Install it, or set TURNKEEPER_BWRAP."
        try:
            outcome = await self._run("", {})
        except (ToolError, OSError) as error:
            return f"{off} bubblewrap cannot make a sandbox here. {error}"
        return f"{off} Python does not start in the sandbox." if outcome.status else ""

    async def _run(self, code: str, given: Mapping[str, bytes]) -> CodeResult:
        seconds = self._seconds + _SECONDS_TO_START_AND_END
        caps = Caps(seconds, MEMORY_BYTES, 2 * FILE_BYTES, 2 * PROCESSES)
        job = await asyncio.to_thread(lambda: json.dumps(self._job(code, given)).encode())
        try:
            ended = await run_capped([str(self._program), *_arguments()], job, caps, {})
            return await asyncio.to_thread(CodeResult.model_validate_json, ended.output)
        except OverCapError as error:
            raise ToolError(f"The code was stopped at its limit on {error.cap}.") from error
        except ValidationError as error:
            raise ToolError(f"The sandbox ended early: {ended.errors[-300:]}") from error

    def _job(self, code: str, given: Mapping[str, bytes]) -> dict[str, Any]:
        return {
            "code": code,
            "files": {name: b64encode(content).decode() for name, content in given.items()},
            "seconds": self._seconds,
            # The limit on processes does not bind root, and counts all of a user's processes.
            "user": 2**30 + secrets.randbelow(2**29) if os.geteuid() == 0 else None,
            "limits": {
                "RLIMIT_DATA": MEMORY_BYTES,
                "RLIMIT_NPROC": PROCESSES,
                "RLIMIT_FSIZE": _FOLDER_BYTES // 2,
                "RLIMIT_NOFILE": 64,
                "RLIMIT_CORE": 0,
            },
            "output_chars": _OUTPUT_CHARS,
            "file_count": FILE_COUNT,
            "file_bytes": FILE_BYTES,
        }


def _arguments() -> list[str]:
    python = Path(sys.executable).resolve()
    packages = list(dict.fromkeys(map(sysconfig.get_path, ("purelib", "platlib"))))
    shown = [*_SYSTEM_LIBRARIES, str(Path(sys.base_prefix, "lib").resolve()), str(python)]
    arguments = ["--die-with-parent", "--new-session", "--hostname", "sandbox", *_isolation()]
    # Made first, or they would be as closed as the home folder that they stand for.
    for parent in sorted({str(parent) for path in shown for parent in Path(path).parents}):
        arguments += ["--perms", "0755", "--dir", parent]
    for folder in ("/tmp", "/work"):  # noqa: S108
        arguments += ["--perms", "1777", "--size", str(_FOLDER_BYTES), "--tmpfs", folder]
    for path in shown:
        arguments += ["--ro-bind-try", path, path]
    # Elsewhere, since an installation may lie under /tmp or /work.
    inside = [f"/packages-{number}" for number in range(len(packages))]
    for path, place in zip(packages, inside, strict=True):
        arguments += ["--ro-bind", path, place]
    for name, value in {**_VARIABLES, "PYTHONPATH": ":".join(inside)}.items():
        arguments += ["--setenv", name, value]
    arguments += ["--dev", "/dev", "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/work"]
    return [*arguments, str(python), "-c", files(__package__).joinpath("inside.py").read_text()]


def _isolation() -> list[str]:
    if os.geteuid():
        return ["--unshare-all", "--unshare-user", "--disable-userns"]
    # Root keeps just enough to become somebody else, which is the first thing that it does.
    namespaces = [f"--unshare-{kind}" for kind in ("ipc", "pid", "net", "uts", "cgroup-try")]
    return [*namespaces, "--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
