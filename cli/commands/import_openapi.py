"""`import-openapi`: a connection's file, from the description of an API."""

import json
import sys
from pathlib import Path

import click

from turnkeeper.base.errors import SetupError
from turnkeeper.base.problems import ProjectError
from turnkeeper.connections.openapi import import_openapi as imported
from turnkeeper.connections.openapi_documents import MAX_DOCUMENT_BYTES, OpenApiError
from turnkeeper.projects.yaml_source import Source, as_yaml


@click.command("import-openapi")
@click.argument("document", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A new file to write, like connections/clinic.yaml. By default it is printed.",
)
@click.option("--only", multiple=True, help="An operation to import. By default, all are.")
@click.option("--prefix", default="", help="Put before each operation's name.")
def import_openapi(document: Path, output: Path | None, only: tuple[str, ...], prefix: str) -> None:
    """Make a connection of an OpenAPI 3 document, in JSON or YAML. Needs no server."""
    with document.open("rb") as opened:
        raw = opened.read(MAX_DOCUMENT_BYTES + 1)
    if len(raw) > MAX_DOCUMENT_BYTES:
        raise SetupError(f"{document} is larger than {MAX_DOCUMENT_BYTES:,} bytes.")
    try:
        text = raw.decode(json.detect_encoding(raw))
        connection, skipped = imported(text, output.stem if output else "api", only, prefix)
    except UnicodeDecodeError as error:
        raise SetupError(f"{document} is in an older encoding. Save it as UTF-8.") from error
    except OpenApiError as error:
        raise SetupError(f"{document} {error}.") from error
    for cause in skipped:
        click.echo(f"Left out: {cause}", err=True)
    source = as_yaml(connection.model_dump(mode="json", exclude_defaults=True))
    try:
        Source.parse("connection", source)
    except ProjectError as error:
        cause = error.problems[0].cause
        raise SetupError(f"It would not fit in a project. {cause} Choose with --only.") from error
    if output is None:
        sys.stdout.buffer.write(source.encode())
        return
    output.parent.mkdir(parents=True, exist_ok=True)
    with output.open("x", encoding="utf-8") as file:
        file.write(source)
    click.echo(f"Wrote {output}. Operations: {len(connection.operations)}.")
