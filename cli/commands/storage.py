"""`backup`, `restore` and `rotate-key`, for the data folder of a stopped stack."""

import gzip
import os
import shlex
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
import psutil

from cli import options
from cli.data_folder import DataFolder
from turnkeeper.base.errors import SetupError

# The two stores describe each other, and neither can be used without the key.
_NEEDED = ("mongodb", "temporal", "payload.key")
_ALSO_KEPT = ("admin.key", "webhook.key")


@click.command()
@click.argument("archive", type=click.Path(dir_okay=False, path_type=Path))
@options.data
def backup(archive: Path, data: DataFolder) -> None:
    """Write both databases and the keys to ARCHIVE, a .tar.gz. Keep it as safe as the folder."""
    if archive.exists():
        raise SetupError(f"{archive} exists already: choose a new name.")
    with _stopped(data), tempfile.NamedTemporaryFile(dir=archive.parent) as staged:
        with tarfile.open(fileobj=staged, mode="w:gz", compresslevel=3) as packed:
            for name in (*_NEEDED, *(name for name in _ALSO_KEPT if (data.path / name).exists())):
                packed.add(data.path / name, name)
        staged.flush()
        os.fsync(staged.fileno())
        # Under its name only once it is whole, and readable by the owner alone.
        Path(staged.name).replace(archive)
        Path(staged.name).touch()
    click.echo(f"Wrote {archive} ({archive.stat().st_size / 1e6:,.1f} MB).")


@click.command()
@click.argument("archive", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@options.data
def restore(archive: Path, data: DataFolder) -> None:
    """Unpack a backup into a new data folder. All that happened after it is undone."""
    if any((data.path / name).exists() for name in _NEEDED):
        raise SetupError(
            f"{data.path} holds data: move it away, or choose a new folder with --data."
        )
    with data.owned(), tempfile.TemporaryDirectory(dir=data.path) as staging:
        try:
            with (
                gzip.open(archive) as unzipped,
                tarfile.open(fileobj=unzipped, mode="r|") as packed,
            ):
                packed.extractall(staging, filter="data")
                # The checksum is at the very end.
                unzipped.read()
        except (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError) as error:
            raise SetupError(f"{archive} is damaged, or is not a backup: {error}.") from error
        if missing := [name for name in _NEEDED if not Path(staging, name).exists()]:
            raise SetupError(f"{archive} is not a whole backup: it has no {missing[0]}.")
        for name in (name for name in (*_NEEDED, *_ALSO_KEPT) if Path(staging, name).exists()):
            Path(staging, name).replace(data.path / name)
    click.echo(f"Restored. Start it with: turnkeeper up --data {shlex.quote(str(data.path))}")


@click.command("rotate-key")
@options.data
def rotate_key(data: DataFolder) -> None:
    """Encrypt with a new payload key from the next start. The old ones still decrypt."""
    with _stopped(data):
        data.add_payload_key()
    click.echo(f"The first line of {data.path / 'payload.key'} is the new key.")


@contextmanager
def _stopped(data: DataFolder) -> Iterator[None]:
    if missing := [name for name in _NEEDED if not (data.path / name).exists()]:
        raise SetupError(
            f"{data.path} has no {missing[0]}: this is for a folder whose databases and key "
            "`turnkeeper up` keeps."
        )
    with data.owned():
        started = {
            (p.pid, p.info["create_time"])
            for p in psutil.process_iter(["create_time", "status"])
            if p.info["status"] != psutil.STATUS_ZOMBIE
        }
        for name, process in data.record().processes.items():
            if (process.pid, process.created) in started:
                raise SetupError(f"{name} is still running on {data.path}: wait for it to stop.")
        yield
