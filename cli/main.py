"""The command group, and how its errors are shown."""

from typing import Any

import click

from cli.commands import chat, demo, design, extract, index, project, roles, up, upkeep
from turnkeeper import __version__
from turnkeeper.core.errors import SetupError
from turnkeeper.core.project.problems import ProjectError


class _Group(click.Group):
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
    commands=[
        up.up,
        roles.api,
        roles.worker,
        project.init,
        project.check,
        project.apply,
        project.export,
        design.test,
        design.diagram,
        design.schema,
        chat.chat,
        extract.extract,
        index.index,
        upkeep.enrich,
        upkeep.expire,
        upkeep.erase,
        demo.demo,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, prog_name="turnkeeper")
def main() -> None:
    """A chat platform in which no conversation is ever lost. Begin with `turnkeeper up`."""
