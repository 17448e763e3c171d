"""A local stack's folder: its databases, logs, keys, and where its services listen."""

import os
import secrets
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from turnkeeper.base.errors import SetupError

ADMIN_KEY_VARIABLE = "TURNKEEPER_ADMIN_KEY"


class FolderInUseError(SetupError):
    pass


class RunningProcess(BaseModel):
    pid: int
    created: float
    """Tells this process from a later one that was given the same id."""


class StackRecord(BaseModel):
    url: str | None = None
    ports: dict[str, int] = {}
    connections: dict[str, str] = {}
    processes: dict[str, RunningProcess] = {}


class DataFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()

    @contextmanager
    def owned(self) -> Iterator[None]:
        """The system releases the lock however its holder ends."""
        self._create()
        lock = FileLock(self.path / "up.lock", blocking=False)
        try:
            lock.acquire()
        except Timeout:
            at = f" (at {url})" if (url := self.record().url) else ""
            raise FolderInUseError(
                f"Turnkeeper is already running on the data folder {self.path}{at}: stop it "
                "first, or choose another folder with --data."
            ) from None
        try:
            yield
        finally:
            lock.release()

    def record(self) -> StackRecord:
        try:
            return StackRecord.model_validate_json(self._read("stack.json") or "{}")
        except ValidationError:
            # It only holds what `up` can work out again.
            return StackRecord()

    def update_record(self, **changes: object) -> None:
        self._write(
            "stack.json", self.record().model_copy(update=changes).model_dump_json(indent=2)
        )

    def subfolder(self, name: str) -> Path:
        """Closed to other users, even if the data folder itself is not."""
        (self.path / name).mkdir(exist_ok=True)
        (self.path / name).chmod(0o700)
        return self.path / name

    def recorded_connections(self) -> dict[str, str]:
        keys = {
            "payload_key": self._read("payload.key"),
            "webhook_secret": self._read("webhook.key"),
        }
        return self.record().connections | {name: key for name, key in keys.items() if key}

    def ensure_keys(self) -> None:
        if not (os.environ.get("TURNKEEPER_PAYLOAD_KEY") or self._read("payload.key")):
            self._write("payload.key", secrets.token_urlsafe(32))
        if not self._read("webhook.key"):
            self._write("webhook.key", f"whsec_{b64encode(secrets.token_bytes(24)).decode()}")

    def password(self, service: str) -> str:
        if not self._read(f"{service}.key"):
            self._write(f"{service}.key", secrets.token_hex(24))
        return str(self._read(f"{service}.key"))

    def private_file(self, name: str, text: str) -> Path:
        """For a secret, which other users could read on a command line."""
        self._write(name, text)
        return self.path / name

    def add_payload_key(self) -> None:
        self._write("payload.key", f"{secrets.token_urlsafe(32)}\n{self._read('payload.key')}")

    def stored_admin_key(self) -> str | None:
        return self._read("admin.key")

    def admin_key(self) -> str:
        """The variable's, or the folder's. A new one is printed, this once."""
        if key := os.environ.get(ADMIN_KEY_VARIABLE, "").strip() or self.stored_admin_key():
            return key
        key = f"tk_{secrets.token_urlsafe(24)}"
        self._create()
        self._write("admin.key", key)
        click.echo(f"Admin key: {key}\n  (shown once, and kept in {self.path / 'admin.key'})")
        return key

    def _create(self) -> None:
        if not self.path.exists():
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._write(".gitignore", "*")

    def _read(self, name: str) -> str | None:
        file = self.path / name
        return file.read_text(encoding="utf-8").strip() if file.is_file() else None

    def _write(self, name: str, text: str) -> None:
        """Whole or not at all, and readable by the owner alone."""
        staged = self.path / f"{name}.new"
        staged.touch(mode=0o600)
        with staged.open("w", encoding="utf-8") as file:
            print(text, file=file, flush=True)
            os.fsync(file.fileno())
        staged.replace(self.path / name)
