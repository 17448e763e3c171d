"""The console knows node types, slot types and vendors only from the server's schemas."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_console import field, step, view, visit
from tests.support.browser import button
from tests.support.deployment import DEMO_FLOW
from tests.support.extended import ExtendedDeployment

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(services, provider):
    with ExtendedDeployment(services, provider) as site:
        yield site.start(workers=0)


def open_copy_of_demo(page, site, id):
    site.apply({f"flows/{id}.yaml": DEMO_FLOW})
    visit(page, site, f"flows/{id}")


def save_draft(page, site, id):
    """Return the definition that the server stored."""
    expect(page.get_by_role("status", name="Problems")).to_contain_text("No problems")
    button(page, "Save draft").click()
    expect(page.get_by_text("Not saved")).to_be_hidden()
    version = site.admin.get(f"/flows/{id}").json()["draftVersion"]
    return site.admin.get(f"/flows/{id}", params={"version": version}).json()["definition"]


def test_every_type_is_offered_with_an_icon_that_exists(page, site):
    schema = site.admin.get("/schemas/flow.json").json()
    [node] = schema["properties"]["nodes"]["patternProperties"].values()
    visit(page, site, "flows/demo")
    button(page, "Add step").click()
    expect(page.get_by_role("menuitem").locator(".lucide")).to_have_count(len(node["oneOf"]))
    expect(page.get_by_label("There is no icon")).to_have_count(0)


def test_a_made_up_node_type_is_added_edited_connected_and_saved(page, site):
    open_copy_of_demo(page, site, "lottery")
    step(page, "seats").get_by_role("button").click()
    button(page, "Add step").click()
    page.get_by_role("menuitem", name="Raffle Draw lots").click()
    field(page, "Prize").fill("A hat")
    field(page, "Entrant").select_option("email")
    expect(step(page, "raffle").locator(".lucide-dice-5")).to_be_visible()
    step(page, "raffle").locator('[data-handleid="lost"]').drag_to(
        step(page, "plan").locator(".target"), force=True
    )
    expect(field(page, "Lost")).to_have_value("plan")

    nodes = save_draft(page, site, "lottery")["nodes"]
    assert nodes["seats"]["next"] == "raffle"
    assert nodes["raffle"] == {
        "type": "raffle",
        "prize": "A hat",
        "entrant": "email",
        "won": "size",
        "lost": "plan",
    }
    page.reload()
    expect(step(page, "raffle")).to_contain_text("A hat")


def test_a_made_up_slot_type_is_chosen_edited_and_saved(page, site):
    open_copy_of_demo(page, site, "tickets")
    step(page, "email").get_by_role("button").click()
    field(page, "Type").select_option("ticket")
    field(page, "Series").fill("B")
    slot = save_draft(page, site, "tickets")["slots"]["email"]
    assert (slot["type"], slot["series"]) == ("ticket", "B")


def test_a_made_up_vendor_is_offered(page, site):
    visit(page, site, "setup?kind=LLM+instances")
    button(page, "New LLM instance").click()
    field(page, "Vendor").select_option("acme")
    expect(field(page, "Vendor")).to_have_value("acme")


def test_a_type_that_the_schema_lacks_is_an_error(page, site):
    visit(page, site, "flows/demo?view=YAML")
    field(page, "The flow as YAML").fill(DEMO_FLOW.replace("type: condition", "type: riddle"))
    view(page, "Design")
    expect(step(page, "size")).to_have_attribute("data-tone", "problem")
    step(page, "size").get_by_role("button").click()
    expect(page.get_by_role("alert")).to_contain_text("“riddle” is not a type of step.")
