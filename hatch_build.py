"""Builds the UI into the wheel, with Node from PATH or else from conda-forge.

Run as a script, it runs an npm script in `ui/` with that same Node: `python hatch_build.py lint`.
"""

import asyncio
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

UI = Path(__file__).parent / "ui"
NODE_PACKAGE = "nodejs 24.*"
INSTALLER = ["py-rattler==0.30.0", "platformdirs==4.16.0"]


class BuildUi(BuildHookInterface):  # type: ignore[type-arg]
    def dependencies(self) -> list[str]:
        return [] if _has_suitable_node() else INSTALLER

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # In a checkout, `make` builds it, and again whenever it changes.
        if version != "editable":
            run_script("build")


def run_script(name: str) -> None:
    installed, lock = UI / "node_modules" / ".package-lock.json", UI / "package-lock.json"
    if not installed.exists() or installed.stat().st_mtime < lock.stat().st_mtime:
        _npm("ci", "--include=dev", "--no-audit", "--no-fund", "--loglevel=error")
    _npm("run", name)


def _npm(*arguments: str) -> None:
    path = path_with_node()
    npm = shutil.which("npm", path=path) or "npm"
    subprocess.run([npm, *arguments], cwd=UI, env={**os.environ, "PATH": path}, check=True)


def _has_suitable_node() -> bool:
    node = shutil.which("node")
    if not (node and shutil.which("npm")):
        return False
    printed = subprocess.run([node, "--version"], capture_output=True, text=True, check=False)
    version = tuple(
        int(part) for part in printed.stdout.lstrip("v").split(".")[:2] if part.isdigit()
    )
    # What Vite and ESLint need.
    return (20, 19) <= version < (21, 0) or (22, 13) <= version < (23, 0) or version >= (24, 0)


@cache
def path_with_node() -> str:
    path = os.environ.get("PATH", os.defpath)
    return path if _has_suitable_node() else f"{asyncio.run(_install_node())}{os.pathsep}{path}"


async def _install_node() -> Path:
    import rattler
    from platformdirs import user_cache_path

    prefix = Path(os.environ.get("TURNKEEPER_CACHE") or user_cache_path("turnkeeper")) / "node-24"
    if not (prefix / ".complete").exists():
        print("Installing Node from conda-forge, to build the UI")
        channel = os.environ.get("TURNKEEPER_CONDA_CHANNEL") or "conda-forge"
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve([channel], [NODE_PACKAGE], virtual_packages=machine)
        await rattler.install(records, prefix)
        (prefix / ".complete").touch()
    return prefix.resolve() / "bin"


if __name__ == "__main__":
    try:
        run_script(sys.argv[1])
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
