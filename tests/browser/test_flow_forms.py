"""Loops, schedules, forms, cards, rules and hours are edited on the canvas; the gallery."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_console import dialog, field, step, view, visit
from tests.browser.test_node_types import open_copy_of_demo, save_draft
from tests.flows.test_records_and_loops import CONTACT, REASON
from tests.support.browser import button, serious_violations
from tests.support.shop import NUDGE

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(api_alone):
    return api_alone


def add_step(page, name):
    button(page, "Add step").click()
    page.get_by_role("menuitem").filter(has=page.get_by_text(name, exact=True)).click()


def group(page, name):
    return page.locator("fieldset").filter(
        has=page.locator("> legend").get_by_text(name, exact=True)
    )


def new_slot(page, key, name):
    button(page, f"New slot for {key}").click()
    field(page, "Name of the new slot").fill(name)
    button(page, "Add slot").click()


def add_entry(page, within, name):
    field(page, f"New entry in {within}").fill(name)
    field(page, f"New entry in {within}").press("Enter")


def test_a_loop_and_a_schedule_are_drawn(page, site):
    reason = REASON.replace("{type: json}", "{type: json, given: true}")
    site.apply({"flows/reason.yaml": reason, "flows/nudge.yaml": NUDGE})
    open_copy_of_demo(page, site, "loop")
    step(page, "seats").get_by_role("button").click()
    add_step(page, "For each")
    field(page, "In").fill("[email]")
    field(page, "Flow").select_option("reason")
    expect(field(page, "As").locator("option")).to_have_text(["Not set", "item", "reason"])
    field(page, "As").select_option("item")
    new_slot(page, "Into", "reasons")
    assert not serious_violations(page)

    add_step(page, "Schedule")
    field(page, "Flow").select_option("nudge")
    field(page, "After").fill("2h")
    expect(button(page, "Add at")).to_be_hidden()
    add_entry(page, "With", "coming")
    field(page, "coming").fill("seats > 1")
    expect(field(page, "On past")).to_be_hidden()
    page.get_by_text("Other ways on").click()
    field(page, "On past").select_option("size")
    assert not serious_violations(page)

    saved = save_draft(page, site, "loop")
    assert saved["slots"]["reasons"]["type"] == "json"
    assert saved["nodes"]["for_each"]["into"] == "reasons"
    schedule = saved["nodes"]["schedule"]
    assert (schedule["after"], schedule["with"]) == (7200, {"coming": "seats > 1"})


def test_a_form_cards_rules_hours_and_an_undo_are_edited(page, site):
    ruled = CONTACT.replace("tool: look_up, args: {x: value}, rule: result.ok", "rule: value > 0")
    site.apply({"flows/contact.yaml": ruled.replace("{{ result.why }}", "No.")})
    visit(page, site, "flows/contact")
    page.get_by_text("More options").last.click()
    add_entry(page, "Hours", "desk")
    field(page, "Timezone").fill("Europe/Lisbon")
    add_entry(page, "Open", "mon-fri")
    field(page, "mon-fri").fill("09:00-18:00")
    assert not serious_violations(page)

    step(page, "who").get_by_role("button").click()
    new_slot(page, "Also", "town")
    expect(group(page, "The slot town")).to_be_visible()
    email = group(page, "The slot email")
    button(email, "Add rule").click()
    field(email, "Rule").last.fill("size(value) < 99")
    assert not serious_violations(page)

    add_step(page, "Webhook")
    field(page, "URL").fill("https://crm.example/add")
    button(page, "Add undo").click()
    field(group(page, "Undo"), "URL").fill("https://crm.example/remove")
    expect(step(page, "webhook").get_by_label("Can be undone")).to_be_visible()
    assert not serious_violations(page)

    step(page, "done").get_by_role("button").click()
    button(page, "Add card").click()
    field(group(page, "Card 2"), "Image").fill("https://shop.example/map.png")
    assert not serious_violations(page)

    saved = save_draft(page, site, "contact")
    assert saved["hours"]["desk"]["open"] == {"mon-fri": ["09:00-18:00"]}
    assert saved["nodes"]["who"]["also"] == ["email", "code", "town"]
    rules = [rule["rule"] for rule in saved["slots"]["email"]["validate"]]
    assert rules == ["!value.endsWith('@spam.example')", "size(value) < 99"]
    assert saved["nodes"]["webhook"]["undo"]["url"] == "https://crm.example/remove"
    assert len(saved["nodes"]["done"]["cards"]) == 2

    view(page, "Flow")
    button(page, "Remove note").click()
    expect(page.get_by_text("may still be used by the step note, the step done")).to_be_visible()


def test_an_example_brings_its_sub_flow_and_names_the_tool_that_it_lacks(page, site):
    visit(page, site, "flows")
    button(page, "New flow").click()
    choice = page.get_by_role("radio", name="demo-qualification")
    tile = dialog(page).locator("label").filter(has=choice)
    expect(tile).to_contain_text("Also publishes: flow pick_time.")
    expect(tile).to_contain_text("Does not work until someone adds: tool ")
    choice.check()
    assert not serious_violations(page)
    field(page, "Name").fill("Our demo")
    button(page, "Create").click()
    expect(page.get_by_role("heading", name="Our demo")).to_be_visible()
    expect(page.locator(".step", has_text="pick_time")).to_be_visible()
    expect(page.get_by_text("Not saved")).to_be_visible()
    published = {flow["id"] for flow in site.admin.get("/flows").json()["flows"]}
    assert published & {"pick_time", "qualify", "our-demo"} == {"pick_time"}
