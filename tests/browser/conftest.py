import pytest

from tests.support.browser import chromium
from tests.support.waiting import PATIENCE
from tests.support.website import Website


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        context.set_default_timeout(PATIENCE * 1000)
        errors = []
        context.on("weberror", lambda raised: errors.append(raised.error))
        yield context.new_page()
        assert not errors


@pytest.fixture
def shop():
    """Somebody else's site, on another origin."""
    with Website() as site:
        yield site
