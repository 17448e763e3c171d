"""Services of a benchmark's own, with a scripted provider."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.deployment import Deployment
from tests.support.processes import Up
from tests.support.provider import Provider


@contextmanager
def deployment(**variables):
    """Not started yet."""
    with (
        tempfile.TemporaryDirectory() as data,
        Provider() as provider,
        Up(Path(data), "--no-worker") as up,
        Deployment(up.ready().record["connections"], provider, **variables) as site,
    ):
        site.services = up
        yield site
