import gc
import signal
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.deployment import TOOL_PROJECT, Deployment
from tests.support.provider import Provider
from tests.support.services import Services, addresses_in

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150
)
settings.register_profile("quick", settings.get_profile("seeded"), max_examples=30)
settings.load_profile("seeded")

# Begun first, so that the others fill the time in which these wait.
LONGEST = (
    *("data_leaks", "erasure_and_expiry", "fault_benchmark", "packaging", "streaming", "up"),
    *("upgrade", "chat_page", "console", "never_stuck", "providers", "recovery"),
)


SERVICES = pytest.StashKey[Services]()


def pytest_xdist_setupnodes(config):
    """One set of services serves every process of the run. It starts while they collect."""
    config.stash[SERVICES] = Services()
    config.add_cleanup(config.stash[SERVICES].close)
    # Otherwise a run that is terminated would leave them running.
    signal.signal(signal.SIGTERM, signal.default_int_handler)


def pytest_configure_node(node):
    node.workerinput["services"] = str(node.config.stash[SERVICES].folder)


def pytest_xdist_node_collection_finished(node):
    node.config.stash[SERVICES].wait_until_ready()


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
def services(pytestconfig):
    """The addresses of real Temporal, MongoDB and Valkey servers, which other tests also use."""
    if hasattr(pytestconfig, "workerinput"):
        yield addresses_in(Path(pytestconfig.workerinput["services"]))
        return
    with Services() as services:
        services.wait_until_ready()
        yield addresses_in(services.folder)


@pytest.fixture(scope="session")
def shared(services, provider):
    """For tests that kill nothing and change no setting."""
    with Deployment(services, provider) as deployment:
        yield deployment.start_with_tools(TOOL_PROJECT)


@pytest.fixture(scope="module")
def api_alone(services, provider):
    """With no worker."""
    with Deployment(services, provider) as site:
        yield site.start(workers=0)


@pytest.fixture
def own(services, provider):
    """Not started yet."""
    with Deployment(services, provider) as deployment:
        yield deployment
