"""The life of `turnkeeper up`, from an empty folder to a clean stop."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import click

from cli.client import Server
from cli.data_folder import DataFolder
from cli.launcher import local_model, local_services
from cli.launcher.supervisor import Program, Supervisor, supervising
from cli.process import address_of, listen
from cli.project_files import check_project, definition_files, read_project, tool_signatures
from cli.reports import report_changes
from cli.sources import submit_sources
from turnkeeper.access.credentials import Credentials
from turnkeeper.backend import Backend, open_backend
from turnkeeper.base.errors import SetupError, UnreachableError
from turnkeeper.base.problems import ProjectError
from turnkeeper.conversations.model_choice import from_environment
from turnkeeper.infra.environment import read_connections
from turnkeeper.infra.mongo.driver import OUTAGES
from turnkeeper.infra.retrying import retrying
from turnkeeper.projects.edit_guard import EditedError
from turnkeeper.projects.publishing import apply_project
from turnkeeper.settings import Settings, settings_overrides
from turnkeeper.tools.project_tools import tool_files

_CONNECT_SECONDS = 30
_WATCH_SECONDS = 0.3


@dataclass(frozen=True)
class Plan:
    project: Path
    host: str
    port: int
    with_worker: bool
    prune: bool
    local_model: str | None
    """None leaves it to us, and "none" declines one."""


@asynccontextmanager
async def connected(data: DataFolder) -> AsyncIterator[Backend]:
    """Temporal listens a moment before it can serve."""
    connections = read_connections(data.recorded_connections())
    async with AsyncExitStack() as opened:

        @retrying(UnreachableError, pause=0.1, seconds=_CONNECT_SECONDS)
        async def connect() -> Backend:
            return await opened.enter_async_context(open_backend(connections))

        yield await connect()


class Stack:
    def __init__(self, plan: Plan, data: DataFolder) -> None:
        self._plan = plan
        self._data = data
        self._model_task: asyncio.Task[None] | None = None
        self._sites: dict[str, str] = {}
        self._tool_times: dict[str, object] | None = None

    async def run(self, stop: asyncio.Event) -> None:
        # Mistakes that need no service to find are reported before anything is downloaded.
        check_project(self._plan.project)
        Settings().overridden(settings_overrides())
        if self._plan.local_model not in (None, "none"):
            local_model.check_choice(str(self._plan.local_model))
        async with supervising(self._data, local_services.NAMES) as supervisor:
            serving = asyncio.create_task(self._serve(supervisor))
            stopping = asyncio.create_task(stop.wait())
            endings: list[asyncio.Future[object]] = [serving, stopping, supervisor.given_up]  # type: ignore[list-item]
            await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
            tasks = [task for task in (serving, stopping, self._model_task) if task]
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
            if not serving.cancelled():
                serving.result()
            if supervisor.given_up.done():
                raise supervisor.given_up.result()
        click.echo("Stopped.")

    async def _serve(self, supervisor: Supervisor) -> None:
        plan, data = self._plan, self._data
        with listen(plan.host, plan.port) as trial:
            port = trial.getsockname()[1]
        url = address_of(plan.host, port)
        data.update_record(url=url)
        data.ensure_keys()
        temporal_ui = await local_services.start_services(data, supervisor)
        async with connected(data) as backend:
            applied = self._file_times()
            await backend.local_model.set(None)
            await self._apply(backend, supervisor)
            ticket = await Credentials(backend.credentials, data.admin_key()).issue("ticket")
            await supervisor.start(*self._roles(url, port))
            click.secho(f"\nTurnkeeper is ready at {url}/#signin={ticket}", bold=True)
            details = {
                "Visitors": f"{url} (the address above signs you in as its admin)",
                "Console": f"{url}/console",
                "Project": plan.project,
                "Model": await self._describe_model(backend),
                "Data": data.path,
                "Temporal": temporal_ui,
            }
            for label, detail in details.items():
                click.echo(f"  {label:9} {detail}\n" if detail else "", nl=False)
            click.echo("Ctrl-C stops it.\n")
            await self._index_sources()
            await self._apply_on_change(backend, supervisor, applied)

    def _roles(self, url: str, port: int) -> list[Program]:
        # -P keeps a folder named `api` or `cli` in the working directory from shadowing ours.
        turnkeeper = [sys.executable, "-P", "-m", "cli"]
        data = f"--data={self._data.path}"
        unproxied = os.environ.get("no_proxy") or os.environ.get("NO_PROXY")
        variables = {
            "TURNKEEPER_LOG_LEVEL": os.environ.get("TURNKEEPER_LOG_LEVEL", "WARNING"),
            # Libraries' progress bars would run into the launcher's own lines.
            "TQDM_DISABLE": "1",
            # An office proxy cannot reach a model on this machine.
            "no_proxy": ",".join(filter(None, (unproxied, local_services.LOOPBACK))),
        }
        api = [*turnkeeper, "api", data, f"--host={self._plan.host}", f"--port={port}"]
        roles = [Program("API", api, (str(urlsplit(url).hostname), port), variables, True)]
        if self._plan.with_worker:
            # An answer that is cut short is written again after the next start.
            worker = [*turnkeeper, "worker", data, "--drain=2", f"--project={self._plan.project}"]
            roles.append(Program("Worker", worker, None, variables, True))
        return roles

    async def _apply(self, backend: Backend, supervisor: Supervisor) -> None:
        files = read_project(self._plan.project)
        if self._tools_changed():
            await backend.worker_tools.set_signatures(
                await asyncio.to_thread(tool_signatures, self._plan.project)
            )
            await supervisor.restart("Worker")
            self._tool_times = self._times_of(tool_files(self._plan.project))
        try:
            report_changes(await apply_project(backend.for_projects, files, prune=self._plan.prune))
        # The server has to run for that to be put right.
        except EditedError as error:
            click.echo(f"{error}\nNothing was applied.", err=True)
        if "temporal_address" in self._data.record().connections:
            await backend.schedules.keep_histories(
                (await backend.definitions.settings()).retention.history_days, may_shorten=True
            )
        choice = self._plan.local_model
        wanted = choice != "none" and (choice or not from_environment())
        if wanted and not self._model_task and not (await backend.definitions.catalog()).llms:
            source = choice or local_model.DEFAULT_MODEL
            runner = local_model.LocalModelRunner(
                source, self._data, supervisor, backend.local_model
            )
            await runner.announce()
            self._model_task = asyncio.create_task(runner.run())

    async def _apply_on_change(
        self, backend: Backend, supervisor: Supervisor, applied: dict[str, object]
    ) -> None:
        """Polling a few files is cheap, and also works on network and container mounts."""
        previous = applied
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            current = self._file_times()
            # Only once the files have held still, since an editor may save in several steps.
            if current != applied and current == previous:
                try:
                    await self._apply(backend, supervisor)
                    await self._index_sources()
                except (ProjectError, SetupError, OSError) as error:
                    click.echo(f"{error}\nNothing was applied.", err=True)
                except OUTAGES:
                    continue
                applied = current
            previous = current

    async def _index_sources(self) -> None:
        """At the start, and when a site's own file changes."""
        project = self._plan.project
        try:
            sites = {n: text for n, text in read_project(project).items() if n.startswith("sites/")}
            changed = {n: text for n, text in sites.items() if self._sites.get(n) != text}
            await asyncio.to_thread(submit_sources, Server(None, self._data), project, changed)
            self._sites = sites
        except (ProjectError, SetupError, OSError) as error:
            click.echo(f"Not indexed: {error}", err=True)

    def _file_times(self) -> dict[str, object]:
        project = self._plan.project
        return self._times_of(
            [*(project / name for name in definition_files(project)), *tool_files(project)]
        )

    def _tools_changed(self) -> bool:
        return self._times_of(tool_files(self._plan.project)) != self._tool_times

    @staticmethod
    def _times_of(files: list[Path]) -> dict[str, object]:
        times: dict[str, object] = {}
        for file in files:
            with suppress(OSError):
                status = file.stat()
                times[str(file)] = status.st_mtime_ns, status.st_ctime_ns, status.st_size
        return times

    async def _describe_model(self, backend: Backend) -> str:
        if llms := (await backend.definitions.catalog()).llms:
            return ", ".join(f"{id} ({llm.model})" for id, llm in llms.items())
        if local := await backend.local_model.get():
            later = "" if local.instance else ", on its way; flows work meanwhile"
            return f"{local.name}, run locally{later} (see --local-model and --no-local-model)"
        if chosen := from_environment():
            return f"{chosen.id}, with the key in {chosen.llm.api_key_env}"
        return "none: flows work, and other messages get an error"
