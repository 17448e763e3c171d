import gc

import pytest
from hypothesis import settings

from tests.support.deployment import TOOL_PROJECT, Deployment
from tests.support.processes import Up
from tests.support.provider import Provider

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150
)
settings.load_profile("seeded")

# Begun first, so that the others fill the time in which these wait.
LONGEST = (
    "streaming",
    "erasure_and_expiry",
    "providers",
    "console",
    "up",
    "fault_benchmark",
    "packaging",
    "fuzzing",
    "local_model",
)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.stem.removeprefix("test_") not in LONGEST)


def pytest_collection_finish():
    # Otherwise every collection, and Hypothesis forces some, walks all that was imported.
    gc.freeze()


@pytest.fixture(scope="session")
def provider():
    with Provider() as provider:
        yield provider


@pytest.fixture(scope="session")
def services(tmp_path_factory):
    """The addresses of real Temporal, MongoDB and Valkey servers."""
    with Up(tmp_path_factory.mktemp("services") / "data", "--no-worker") as up:
        up.wait_for("ready at", seconds=900)
        yield up.record["connections"]


@pytest.fixture(scope="session")
def shared(services, provider):
    """For tests that kill nothing and change no setting."""
    with Deployment(services, provider) as deployment:
        deployment.start(workers=0).workers.append(
            deployment.start_worker("--project", TOOL_PROJECT)
        )
        yield deployment


@pytest.fixture
def own(services, provider):
    """Not started yet."""
    with Deployment(services, provider) as deployment:
        yield deployment
