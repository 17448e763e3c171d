"""The model that `up` runs when there is no other: fetched, imported into Ollama and served."""

import asyncio
import hashlib
import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
import httpx
from filelock import AsyncFileLock

from cli.data_folder import DataFolder
from cli.launcher import conda, download_model
from cli.launcher.local_services import LOOPBACK, reserve_port
from cli.launcher.supervisor import Program, Supervisor
from cli.reports import DownloadReport
from turnkeeper.base.errors import SetupError
from turnkeeper.infra.environment import cache_folder
from turnkeeper.infra.mongo.driver import OUTAGES
from turnkeeper.infra.retrying import retrying
from turnkeeper.models.instances import LlmInstance, LocalModel
from turnkeeper.models.local_model_store import LocalModelStore

DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
_PACKAGES = ("ollama 0.24.* cpu*",)
_TAG = "turnkeeper"
# A CPU reads a longer prompt too slowly to be of use.
_LARGEST_WINDOW = 4096


def check_choice(source: str) -> None:
    repository = re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", source) and not source.endswith(".gguf")
    if not (repository or Path(source).exists()):
        raise SetupError(
            f"The local model {source!r} is not a file, a folder or a Hugging Face repository: "
            f"check the path, or write it like {DEFAULT_MODEL}."
        )


def _bytes_on_disk(folder: Path) -> int:
    # Blocks rather than size, since a file may be written out of order.
    return sum(file.stat().st_blocks * 512 for file in folder.rglob("*"))


class LocalModelRunner:
    def __init__(
        self, source: str, data: DataFolder, supervisor: Supervisor, store: LocalModelStore
    ) -> None:
        self._on_disk = Path(source).resolve() if Path(source).exists() else None
        self._source = str(self._on_disk or source)
        self._data = data
        self._supervisor = supervisor
        self._store = store
        self._name = Path(self._source).name
        digest = hashlib.sha256(self._source.encode()).hexdigest()[:8]
        self._home = cache_folder() / "models" / f"{self._name}-{digest}"
        self._imported = self._home / ".complete"
        self._port = reserve_port(data, "ollama")

    async def announce(self) -> None:
        await self._report("starting" if self._imported.exists() else "downloading")

    async def run(self) -> None:
        """A failure is reported, and leaves the rest of the stack running."""
        try:
            self._home.mkdir(parents=True, exist_ok=True)
            ollama = await conda.install("Ollama", _PACKAGES) / "ollama"
            server = self._ollama("Ollama", ollama, "serve", listens=True)
            await self._supervisor.start(server, essential=False)
            async with AsyncFileLock(self._home / "import.lock"):
                if not self._imported.exists():
                    await self._import(ollama, self._on_disk or await self._download())
            status = await self._report("ready", instance=await self._load())
        except (SetupError, OSError, httpx.HTTPError) as error:
            await self._supervisor.stop("Ollama")
            status = await self._report("failed", cause=str(error))
        click.echo(status.describe(), err=status.state == "failed")

    async def _download(self) -> Path:
        weights = self._home / "weights"
        weights.mkdir(exist_ok=True)
        command = [sys.executable, "-P", download_model.__file__, self._source, weights]
        quiet = {"HF_HUB_DISABLE_PROGRESS_BARS": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
        watching = asyncio.create_task(self._watch_download(weights))
        try:
            status, cause = await self._supervisor.run(Program("Download", command, None, quiet))
        finally:
            watching.cancel()
        if status:
            raise SetupError(
                f"the download failed ({cause.rstrip('.')}). Check its name and the network, "
                "then restart."
            )
        return weights

    async def _watch_download(self, weights: Path) -> None:
        report = None
        while True:
            await asyncio.sleep(0.5)
            # Files are renamed as they complete.
            with suppress(FileNotFoundError, ValueError):
                total = int((weights / download_model.SIZE_FILE).read_text())
                done = min(_bytes_on_disk(weights), total)
                report = report or DownloadReport(f"the local model {self._name}", total)
                report.update(done)
                await self._report("downloading", done_bytes=done, total_bytes=total)

    async def _import(self, ollama: Path, weights: Path) -> None:
        click.echo((await self._report("importing")).describe())
        recipe = self._home / "Modelfile"
        recipe.write_text(f'FROM "{weights}"\n')
        # A GGUF file is usually quantised already, and cannot be quantised again.
        quantising = () if weights.suffix == ".gguf" else ("--quantize", "q8_0")
        arguments = ("create", _TAG, *quantising, "--file", str(recipe))
        status, last_line = await self._supervisor.run(self._ollama("Import", ollama, *arguments))
        if status:
            cause = last_line.rpartition("Error: ")[2]
            raise SetupError(f"Ollama cannot import it ({cause}). Choose another --local-model.")
        self._imported.touch()
        self._discard_intermediates()

    def _discard_intermediates(self) -> None:
        """The weights, Ollama's copy of them and its conversion are each twice as large."""
        shutil.rmtree(self._home / "weights", ignore_errors=True)
        store = self._home / "ollama"
        manifests = "".join(f.read_text() for f in (store / "manifests").rglob("*") if f.is_file())
        for blob in (store / "blobs").iterdir():
            if blob.name.removeprefix("sha256-") not in manifests:
                blob.unlink()

    def _ollama(self, name: str, ollama: Path, *arguments: str, listens: bool = False) -> Program:
        environment = {
            "HOME": str(self._home),
            "OLLAMA_HOST": f"{LOOPBACK}:{self._port}",
            "OLLAMA_MODELS": str(self._home / "ollama"),
            "OLLAMA_KEEP_ALIVE": "30m",
            "OLLAMA_NO_CLOUD": "1",
            # Another stack may be in the middle of importing into the same store.
            "OLLAMA_NOPRUNE": "1",
        }
        address = (LOOPBACK, self._port) if listens else None
        return Program(name, [ollama, *arguments], address, environment)

    async def _load(self) -> LlmInstance:
        """Have Ollama read the model into memory, so that no visitor waits for that."""
        url = f"http://{LOOPBACK}:{self._port}"
        async with httpx.AsyncClient(base_url=url, trust_env=False, timeout=300) as http:
            shown = (await http.post("/api/show", json={"model": _TAG})).raise_for_status()
            facts = shown.json()["model_info"]
            windows = [value for key, value in facts.items() if key.endswith(".context_length")]
            instance = LlmInstance(
                vendor="ollama",
                url=url,
                model=_TAG,
                context_window=min([*windows, _LARGEST_WINDOW]),
                temperature=0.3,
                timeout_seconds=300,
                # An imported model's template has a place for neither.
                vision=False,
                tool_calling=False,
            )
            # Messages sent from here on wait in Ollama's own queue.
            await self._report("ready", instance=instance)
            loading = {"model": _TAG, "options": {"num_ctx": instance.window}}
            loaded = await http.post("/api/generate", json=loading)
        if loaded.is_error:
            raise SetupError(f"Ollama cannot load it ({loaded.text[:200]}).")
        return instance

    async def _report(self, state: str, **details: Any) -> LocalModel:
        status = LocalModel.model_validate({"name": self._name, "state": state, **details})
        await retrying(*OUTAGES, pause=1)(self._store.set)(status)
        return status
