"""Programs from conda-forge, installed once per user."""

import hashlib
import os
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import click
import rattler
from filelock import AsyncFileLock
from rattler.exceptions import SolverError
from rattler.install import InstallerReporter

from cli.reports import DownloadReport
from turnkeeper.base.errors import SetupError
from turnkeeper.infra.environment import cache_folder


async def install(subject: str, specs: Sequence[str]) -> Path:
    """Return the folder of the programs. With them already there, no network is needed."""
    prefix = cache_folder() / "programs" / hashlib.sha256(repr(specs).encode()).hexdigest()[:12]
    prefix.parent.mkdir(parents=True, exist_ok=True)
    async with AsyncFileLock(prefix.with_suffix(".lock")):
        if not (prefix / ".complete").exists():
            shutil.rmtree(prefix, ignore_errors=True)
            await _download(subject, specs, prefix)
            (prefix / ".complete").touch()
    return prefix / "bin"


async def _download(subject: str, specs: Sequence[str], prefix: Path) -> None:
    channel = os.environ.get("TURNKEEPER_CONDA_CHANNEL") or "conda-forge"
    click.echo(f"Finding {subject} on {channel}")
    try:
        records = await rattler.solve(
            [channel],
            specs,
            gateway=rattler.Gateway(cache_dir=cache_folder() / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        report = DownloadReport(subject, sum(record.size or 0 for record in records))
        packages = cache_folder() / "packages"
        reporter = cast("InstallerReporter", _Reporter(report))
        await rattler.install(records, prefix, packages, reporter=reporter)
    except SolverError as error:
        raise SetupError(
            f"{channel} has no build of {subject} for this machine: name services that run "
            "elsewhere in TURNKEEPER_* variables."
        ) from error
    # Rattler's exceptions have no base class of their own.
    except Exception as error:
        cause = " ".join(str(error).split())[:200].rstrip(".")
        raise SetupError(
            f"Could not download {subject} from {channel} ({cause}): check the network and "
            "free disk space, then run this again."
        ) from error


class _Reporter:
    """Rattler calls whichever of its `InstallerReporter` methods exist."""

    def __init__(self, report: DownloadReport) -> None:
        self._report = report
        self._done: list[int] = []

    def on_download_start(self, cache_entry: int) -> int:
        self._done.append(0)
        return len(self._done) - 1

    def on_download_progress(self, download_idx: int, progress: int, total: int | None) -> None:
        self._done[download_idx] = progress
        self._report.update(sum(self._done))
