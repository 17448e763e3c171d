"""Connections and subscriptions under Setup, and a clinic's bookings drawn without any YAML."""

import json
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.browser.test_console import dialog, field, step, visit
from tests.browser.test_flow_forms import add_entry, add_step, group, new_slot
from tests.support.browser import answers, button, conversation_id, open_chat, serious_violations
from tests.support.deployment import Deployment
from tests.support.shop import NUDGE
from tests.support.website import Page

pytestmark = pytest.mark.slow

JSON = (("Content-Type", "application/json"),)
DAY = datetime.now(UTC).date() + timedelta(days=10)
TIMES = [
    {"id": "t1", "start": f"{DAY}T10:00:00Z", "doctor": "Dr Reis"},
    {"id": "t2", "start": f"{DAY}T15:30:00Z", "doctor": "Dr Lima"},
]
OPENAPI = """
openapi: 3.0.3
info: {title: Pets, version: "1"}
servers: [{url: "https://pets.example/api"}]
paths:
  /pets:
    get:
      operationId: listPets
      parameters: [{name: limit, in: query, schema: {type: integer, maximum: 50}}]
    delete: {operationId: dropPets}
"""


@pytest.fixture(scope="module")
def site(services, provider):
    with Deployment(services, provider) as site:
        yield site.start()


def value(within, expression):
    return within.get_by_role("button", name=f"Pick {expression}:")


def pick(within, label, expression):
    button(within, f"Pick a value for {label}").click()
    value(within, expression).last.click()


def add_named_step(page, type, id):
    add_step(page, type)
    field(page, "Id").fill(id)
    field(page, "Id").press("Enter")
    expect(step(page, id)).to_be_visible()


def save(page):
    button(dialog(page), "Save").click()
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_clinic_is_drawn_published_and_booked_without_opening_the_yaml(page, site, shop):
    shop.pages["/times"] = Page({"times": TIMES}, headers=JSON)
    shop.pages["/bookings"] = Page({"id": "b7"}, 201, JSON)
    site.apply({"flows/remind.yaml": NUDGE})
    visit(page, site, "setup?kind=Connections")
    button(page, "New connection").click()
    field(page, "Id").fill("clinic")
    field(page, "URL").fill(shop.url)
    save(page)

    page.get_by_role("link", name="Flows", exact=True).click()
    button(page, "New flow").click()
    field(page, "Name").fill("Book a visit")
    button(page, "Create").click()
    add_named_step(page, "HTTP", "load")
    field(page, "Connection").select_option("clinic")
    field(page, "Path").fill("/times")
    button(page, "Try the request").click()
    value(page, "reply.times").click()
    expect(field(page, "Pick")).to_have_value("reply.times")
    assert not serious_violations(page)

    add_named_step(page, "Question", "when")
    field(page, "Ask").fill("Which time?")
    field(page, "Type").select_option("choice")
    pick(page, "Choices from", "times")
    button(page, "Add option").click()
    pick(group(page, "Option"), "Label", "item.doctor")
    pick(group(page, "Option"), "Label", "item.start")
    pick(group(page, "Option"), "Key", "item.id")
    assert not serious_violations(page)

    add_named_step(page, "HTTP", "book")
    field(page, "Connection").select_option("clinic")
    field(page, "Method").select_option("POST")
    field(page, "Path").fill("/bookings")
    add_entry(page, "Body", "time")
    pick(page, "Time", "when.id")
    new_slot(page, "Into", "booking")
    button(page, "Try the request").click()
    button(dialog(page), "Send").click()
    expect(value(page, "reply.id")).to_be_visible()
    button(page, "Add undo").click()
    undo = group(page, "Undo")
    field(undo, "Method").select_option("DELETE")
    field(undo, "Path").fill("/bookings/")
    pick(undo, "Path", "booking.id")
    page.get_by_text("Other ways on").click()
    add_entry(page, "On status", "409")
    field(page, "409").select_option("load")
    expect(step(page, "book").locator('[data-handleid="on_status.409"]')).to_be_attached()
    assert not serious_violations(page)

    step(page, "done").get_by_role("button").click()
    field(page, "Say").fill("Booked as")
    pick(page, "Say", "booking.id")
    add_named_step(page, "Schedule", "later")
    field(page, "Flow").last.select_option("remind")
    button(page, "Add at").click()
    pick(page, "Of", "when.start")
    field(page, "Days before").fill("1")
    field(page, "Time").fill("09:00")
    group(page, "At").get_by_text("More options").click()
    field(page, "Timezone").fill("UTC")
    pick(page, "Key", "booking.id")
    expect(page.get_by_role("status", name="Problems")).to_contain_text("No problems")
    assert not serious_violations(page)
    button(page, "Publish").click()
    dialog(page).get_by_label("sales").check()
    button(dialog(page), "Publish").click()
    expect(page.get_by_text("Version 1 is published.")).to_be_visible()

    open_chat(page, site)
    button(page, "Book a visit").click()
    page.get_by_role("button", name="Dr Lima").click()
    expect(answers(page).last).to_have_text("Booked as b7")
    booked = [json.loads(sent.body) for sent in shop.requests if sent.path == "/bookings"]
    assert booked == [{"time": "t1"}, {"time": "t2"}]
    listed = site.admin.get("/scheduled-flows", params={"conversationId": conversation_id(page)})
    [reminder] = listed.json()["scheduled"]
    eve = DAY - timedelta(days=1)
    assert datetime.fromisoformat(reminder["at"]) == datetime(*eve.timetuple()[:3], 9, tzinfo=UTC)
    book = site.admin.get("/flows/book-a-visit").json()["definition"]["nodes"]["book"]
    assert book["undo"] == {"method": "DELETE", "path": "/bookings/{{ booking.id }}"}
    assert book["next"] == "later"


def test_operations_are_imported_and_a_subscription_is_added(page, site):
    visit(page, site, "setup?kind=Connections")
    button(page, "Import OpenAPI").click()
    page.get_by_label("Id of the connection").fill("pets")
    page.get_by_label("Or paste").fill(OPENAPI)
    button(page, "Read it").click()
    page.get_by_role("checkbox", name="dropPets").uncheck()
    assert not serious_violations(page)
    button(page, "Continue").click()
    expect(field(page, "URL")).to_have_value("https://pets.example/api")
    dialog(page).get_by_text("listPets").click()
    parameters = dialog(page).get_by_role("textbox", name="Parameters")
    parameters.fill(parameters.input_value().replace("50", "20"))
    assert not serious_violations(page)
    save(page)
    [operation] = site.admin.get("/connections/pets").json()["operations"]
    assert operation["parameters"]["properties"]["limit"] == {"type": "integer", "maximum": 20}

    page.get_by_role("tab", name="Subscriptions").click()
    button(page, "New subscription").click()
    field(page, "Id").fill("crm")
    field(page, "URL").fill("https://crm.example/hook")
    field(page, "approval.decided").check()
    assert not serious_violations(page)
    save(page)
    assert site.admin.get("/subscriptions/crm").json()["events"] == ["approval.decided"]
    expect(page.get_by_role("row").last).not_to_contain_text("Off")
