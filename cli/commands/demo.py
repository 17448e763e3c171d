"""`demo`: a data folder with made-up sessions in it."""

import asyncio
import random
import shlex
import sys
from contextlib import AsyncExitStack
from pathlib import Path

import click

from cli.data_folder import DataFolder, FolderInUseError
from cli.process import run_until_signalled
from cli.project_files import EXAMPLE_PROJECT, read_project
from turnkeeper.base.errors import SetupError


@click.command()
@click.option(
    "--data",
    type=click.Path(file_okay=False, path_type=Path),
    default=".turnkeeper-demo",
    help="The data folder to fill.",
)
@click.option("--sessions", type=click.IntRange(1, 100_000), default=500)
def demo(data: Path, sessions: int) -> None:
    """Fill a data folder with synthetic sessions, to see what analytics shows."""
    from cli.launcher import local_services
    from cli.launcher.stack import connected
    from cli.launcher.supervisor import supervising
    from turnkeeper.analytics.synthetic import add_session
    from turnkeeper.projects.publishing import apply_project

    folder = DataFolder(data)

    async def main(stop: asyncio.Event) -> None:
        async with AsyncExitStack() as opened:
            try:
                opened.enter_context(folder.owned())
                supervisor = await opened.enter_async_context(
                    supervising(folder, local_services.NAMES)
                )
                folder.ensure_keys()
                await local_services.start_services(folder, supervisor)
            except FolderInUseError:
                click.echo("Using the services that are running on that folder.")
            backend = await opened.enter_async_context(connected(folder))
            if await backend.conversations.any_real():
                raise SetupError(f"{data} has real conversations: choose a new folder with --data.")
            if not (await backend.definitions.catalog()).agents:
                await apply_project(backend.for_projects, read_project(EXAMPLE_PROJECT))
            catalog, chance = await backend.definitions.catalog(), random.Random()  # noqa: S311
            with click.progressbar(
                range(sessions), label="Making up sessions", file=sys.stderr
            ) as numbers:
                for _ in numbers:
                    if stop.is_set():
                        return
                    await add_session(backend.for_conversations, backend.rows, catalog, chance)
        click.echo(f"Added {sessions:,} synthetic sessions.")
        click.echo(f"Serve them with: turnkeeper up --data {shlex.quote(str(data))}")

    run_until_signalled(main)
