"""Options that several commands share."""

from pathlib import Path

import click

from cli.data_folder import DataFolder

DEFAULT_PORT = 8000
FOLDER = click.Path(file_okay=False, path_type=Path)
EXISTING_FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)

data = click.option(
    "--data",
    type=FOLDER,
    default=".turnkeeper",
    envvar="TURNKEEPER_DATA",
    callback=lambda _context, _option, path: DataFolder(path),
    help="The data folder of a stack run by `turnkeeper up`.",
)
url = click.option(
    "--url", envvar="TURNKEEPER_URL", help="The server's address.  [default: the data folder's]"
)
host = click.option("--host", default="127.0.0.1", help="The address that the API listens on.")
port = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=DEFAULT_PORT,
    help="The API's port; 0 picks a free one.",
)
