"""The examples' flows, and what comes along with each."""

import pytest

from tests.flows.test_records_and_loops import REASON
from tests.support.processes import ROOT, write_files
from turnkeeper.base.errors import RefusedError
from turnkeeper.studio import gallery

RETURNS = """
# Loads the order, and asks about each item.
name: Returns
slots:
  items: {type: json}
start: load
nodes:
  load: {type: http, connection: store, path: /items, into: items, next: each}
  each: {type: for_each, in: items, as: item, flow: reason, next: done}
  done: {type: end}
"""


@pytest.fixture
def examples(tmp_path, monkeypatch):
    files = {
        "new/flows/returns.yaml": RETURNS.lstrip(),
        "new/flows/reason.yaml": REASON,
        "new/connections/store.yaml": "url_env: STORE_URL",
    }
    write_files(tmp_path, files)
    monkeypatch.setattr(gallery, "bundled_folder", lambda _: tmp_path)
    gallery._examples.cache_clear()
    yield
    gallery._examples.cache_clear()


def states(entry):
    return {f"{need.kind}/{need.id}": need.state for need in entry.needs}


def test_every_example_is_listed(shared):
    listed = shared.admin.get("/examples").json()["flows"]
    bundled = {flows.parent.name for flows in ROOT.glob("examples/*/flows")}
    assert {flow["example"] for flow in listed} == bundled


@pytest.mark.usefixtures("examples")
def test_only_an_admin_brings_a_connection_and_what_depends_on_it(own):
    async def work(backend):
        stores = backend.for_projects
        with pytest.raises(RefusedError):
            await gallery.bring_needs(stores, "new", "reason", admin=True)
        by_designer = await gallery.bring_needs(stores, "new", "returns", admin=False)
        [offered] = await gallery.listed(stores, admin=True)
        return by_designer, offered, await gallery.bring_needs(stores, "new", "returns", admin=True)

    by_designer, offered, by_admin = own.with_backend(work)
    # The sub-flow reads a slot that only its caller sets.
    together = ("connections/store", "flows/reason", "flows/returns")
    variable = {"variables/STORE_URL": "unknown"}
    assert states(by_designer) == dict.fromkeys(together, "missing") | variable
    assert states(offered) == dict.fromkeys(together, "brought") | variable
    assert states(by_admin) == dict.fromkeys(together[:2], "present")
    assert offered.about == "Loads the order, and asks about each item."
