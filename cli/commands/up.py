"""`up`: everything, on this machine."""

from pathlib import Path

import click

from cli import options
from cli.data_folder import DataFolder
from cli.process import run_until_signalled
from cli.project_files import EXAMPLE_PROJECT


@click.command()
@click.argument("project", type=options.EXISTING_FOLDER, required=False)
@options.port
@options.host
@options.data
@click.option("--no-worker", is_flag=True, help="Leave workers to `turnkeeper worker`.")
@click.option("--prune", is_flag=True, help="Remove definitions that PROJECT does not have.")
@click.option(
    "--local-model",
    metavar="MODEL",
    envvar="TURNKEEPER_LOCAL_MODEL",
    help="What to run if the project names no model: a Hugging Face repository, a folder of "
    "safetensors, a GGUF file, or 'none'.  "
    "[default: SmolLM2-1.7B-Instruct, unless a provider key is set]",
)
@click.option("--no-local-model", is_flag=True, help="Never download or run a model.")
def up(
    project: Path | None,
    port: int,
    host: str,
    data: DataFolder,
    no_worker: bool,
    prune: bool,
    local_model: str | None,
    no_local_model: bool,
) -> None:
    """Install and start the services, the API and a worker.

    Applies PROJECT (by default, the shipped example), and applies it again whenever it changes.
    """
    from cli.launcher.stack import Plan, Stack

    plan = Plan(
        project=(project or EXAMPLE_PROJECT).resolve(),
        host=host,
        port=port,
        with_worker=not no_worker,
        prune=prune,
        local_model="none" if no_local_model else local_model,
    )
    with data.owned():
        run_until_signalled(Stack(plan, data).run)
