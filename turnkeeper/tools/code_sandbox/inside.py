"""The first program in the sandbox: a job on standard input, and its outcome on standard output.

It sees only the standard library. The job's code can tamper with it, so its output is not trusted.
"""

import json
import os
import resource
import subprocess
import sys
from base64 import b64decode, b64encode
from pathlib import Path
from typing import Any

# Figures that are shown, or just left open, are saved.
_LAUNCHER = """
import glob, sys, warnings
warnings.filterwarnings("ignore", "FigureCanvasAgg is non-interactive")
exec(compile(open("/tmp/main.py").read(), "/tmp/main.py", "exec"), {"__name__": "__main__"})
if pyplot := sys.modules.get("matplotlib.pyplot"):
    if not any(glob.glob("*." + kind) for kind in ("png", "jpg", "jpeg", "svg", "pdf")):
        for number in pyplot.get_fignums():
            pyplot.figure(number).savefig(f"figure-{number}.png", bbox_inches="tight")
"""


def _confine(job: dict[str, Any]) -> None:
    if user := job["user"]:
        os.setgroups([])
        os.setresgid(user, user, user)
        os.setresuid(user, user, user)
    for name, most in job["limits"].items():
        resource.setrlimit(getattr(resource, name), (most, most))


def _run(job: dict[str, Any]) -> dict[str, Any]:
    given = {name: b64decode(content) for name, content in job["files"].items()}
    for name, content in given.items():
        Path(name).write_bytes(content)
    Path("/tmp/main.py").write_text(job["code"], encoding="utf-8")  # noqa: S108 - its own tmpfs
    with Path("/tmp/output").open("w+b") as output:  # noqa: S108
        try:
            status: int | None = subprocess.call(
                [sys.executable, "-u", "-c", _LAUNCHER],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                timeout=job["seconds"],
            )
        except subprocess.TimeoutExpired:
            status = None
        output.seek(0)
        printed = _ends_of(output.read().decode(errors="replace"), job["output_chars"])
    return {"status": status, "printed": printed, **_collect(given, job)}


def _ends_of(text: str, most: int) -> str:
    half = most // 2
    return text if len(text) <= most else f"{text[:half]}\n[… cut …]\n{text[-half:]}"


def _collect(given: dict[str, bytes], job: dict[str, Any]) -> dict[str, Any]:
    files: dict[str, str] = {}
    left_out, room = 0, job["file_bytes"]
    for path in sorted(Path().rglob("*")):
        if path.is_symlink() or not path.is_file() or "__pycache__" in path.parts:
            continue
        if (content := path.read_bytes()) == given.get(str(path)):
            continue
        if len(files) == job["file_count"] or len(content) > room:
            left_out += 1
        else:
            name = "-".join(path.parts).encode(errors="replace").decode()
            files[name], room = b64encode(content).decode(), room - len(content)
    return {"files": files, "left_out": left_out}


if __name__ == "__main__":
    job = json.load(sys.stdin)
    _confine(job)
    json.dump(_run(job), sys.stdout)
