"""The command group, and how its errors are shown."""

import gc
from importlib import import_module
from typing import Any

import click

from turnkeeper.base.errors import SetupError
from turnkeeper.base.problems import ProjectError
from turnkeeper.base.version import __version__

# Only the module of the command that runs is imported, since some take seconds.
_MODULES = {
    command: module
    for module, commands in {
        "up": ["up"],
        "roles": ["api", "worker"],
        "project": ["init", "check", "apply", "export"],
        "design": ["test", "diagram", "schema"],
        "chat": ["chat"],
        "extract": ["extract"],
        "import_openapi": ["import-openapi"],
        "index": ["index"],
        "retention": ["enrich", "expire", "erase"],
        "demo": ["demo"],
        "backtest": ["backtest"],
        "replay": ["replay"],
        "keys": ["keys"],
        "doctor": ["doctor"],
        "storage": ["backup", "restore", "rotate-key"],
    }.items()
    for command in commands
}


class _Group(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        # At the usual threshold, a quarter of a start goes into collecting during imports.
        gc.set_threshold(50_000, 20, 20)
        command: click.Command = getattr(
            import_module(f"cli.commands.{_MODULES[cmd_name]}"), cmd_name.replace("-", "_")
        )
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except ProjectError as error:
            click.echo(str(error), err=True)
            ctx.exit(1)
        except SetupError as error:
            raise click.ClickException(str(error)) from error
        except OSError as error:
            if error.filename is None:
                raise
            raise click.ClickException(f"{error.filename}: {error.strerror}.") from error


@click.group(
    cls=_Group,
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, prog_name="turnkeeper")
def main() -> None:
    """A chat platform in which no conversation is ever lost. Begin with `turnkeeper up`."""
