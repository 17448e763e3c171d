"""A client that reuses a connection must not find that it has just been closed."""

import time
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

# Uvicorn closes an idle connection after 5 s unless it is told otherwise.
PAUSE_SECONDS = 7


@pytest.mark.slow
def test_a_connection_outlasts_a_pause_between_requests(shared):
    with closing(HTTPConnection(urlsplit(shared.api.url).netloc)) as connection:
        for pause in (0, PAUSE_SECONDS):
            time.sleep(pause)
            connection.request("GET", "/readyz")
            with connection.getresponse() as response:
                assert (response.status, bool(response.read())) == (200, True)
