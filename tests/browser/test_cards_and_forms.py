"""What a flow shows besides text, and what it says between turns."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_console import dialog, field, visit
from tests.support.browser import (
    answers,
    button,
    conversation_id,
    open_chat,
    send,
    serious_violations,
)
from tests.support.client import Chat
from tests.support.deployment import Deployment
from tests.support.shop import LATER, NUDGE, PICTURE, returns
from tests.support.website import Page

SIZE = """
name: Size
slots:
  size: {type: choice, choices: [Small, Large], show: cards}
start: size
nodes:
  size: {type: question, slot: size, ask: "Which size?", next: done}
  done: {type: end, say: "{{ size }} it is."}
"""
PAUSE = """
name: Pause
start: wait
nodes:
  wait: {type: wait, for: 1h, say: One moment., next: done}
  done: {type: end}
"""


@pytest.fixture(scope="module")
def site(services, provider):
    with Deployment(services, provider) as site:
        yield site.start()


def test_cards_are_chosen_a_form_is_sent_and_values_stay_text(page, site, shop):
    shop.pages["/it"] = PICTURE
    agent = site.add_agent(flows={"returns": returns(shop.url)})
    open_chat(page, site, f"agent={agent}")
    button(page, "Returns").click()
    cards = page.get_by_role("list", name="Choices").get_by_role("listitem")
    expect(cards).to_have_count(6)
    expect(cards.first.locator("img")).to_have_js_property("naturalWidth", 160)
    expect(cards.nth(1).get_by_label("The picture could not be loaded")).to_be_visible()
    expect(button(page, "Hat")).to_have_count(1)
    cards.first.click()
    button(page, "Show all 9").click()
    button(page, "<b>Vest</b>").press("Space")
    expect(page.get_by_role("button", pressed=True)).to_have_text(["Hat", "<b>Vest</b>"])
    assert not serious_violations(page)
    button(page, "Confirm").click()

    form = page.get_by_role("form", name="Your answers")
    form.get_by_label("Name").fill("Ana Lee")
    form.get_by_label("Boxed").select_option("Yes")
    expect(button(page, "Hat")).to_be_disabled()
    assert not serious_violations(page)
    button(form, "Send answers").click()
    expect(answers(page).last).to_have_text("Anything else?")
    send(page, "![x](https://elsewhere.example/x) *now*")

    expect(answers(page).last).to_have_text("Thanks. ![x](https://elsewhere.example/x) *now*")
    expect(answers(page).last.get_by_role("link")).to_have_count(0)
    expect(page.get_by_alt_text("A parcel")).to_have_js_property("naturalWidth", 160)
    expect(page.get_by_role("link", name="Download R 7.pdf")).to_be_visible()
    expect(page.get_by_role("link", name="Track it")).to_have_attribute(
        "href", "https://shop.example/track"
    )
    assert not serious_violations(page)
    chat = Chat(site.visitor, conversation_id(page))
    said = [message["content"] for message in chat.view()["messages"] if message["role"] == "user"]
    assert said[:2] == ["Hat, <b>Vest</b>", "Name: Ana Lee\nDay:\nBoxed: Yes"]

    visit(page, site, f"sessions?conversation={chat.id}")
    expect(dialog(page).get_by_role("link", name="Track it")).to_be_visible()
    expect(button(dialog(page), "Hat")).to_be_disabled()
    button(dialog(page), "Hat").scroll_into_view_if_needed()
    assert not serious_violations(page)


def test_the_widget_shows_cards(page, site, shop):
    agent = site.add_agent(flows={"size": SIZE}, origins=f"[{shop.url}]")
    script = f'<script src="{site.api.url}/widget.js" data-agent="{agent}"></script>'
    shop.pages["/"] = Page(f'<html lang="en"><title>Shop</title><body>{script}')
    page.goto(shop.url)
    button(page, "Open chat").click()
    button(page, "Size").click()
    expect(page.get_by_role("list", name="Choices")).to_have_text("SmallLarge")
    assert not serious_violations(page)
    button(page, "Large").click()
    expect(answers(page).last).to_have_text("Large it is.")


def test_another_flow_asks_while_one_is_parked(page, site):
    agent = site.add_agent(flows={"pause": PAUSE, "size": SIZE})
    open_chat(page, site, f"agent={agent}")
    button(page, "Pause").click()
    expect(page.get_by_text("This goes on at")).to_be_visible()
    button(page, "Size").click()
    expect(page.get_by_placeholder("Type your answer")).to_be_visible()
    button(page, "Small").click()
    expect(answers(page).last).to_have_text("Small it is.")
    expect(page.get_by_text("This goes on at")).to_be_visible()


@pytest.mark.slow
def test_a_scheduled_flow_reaches_an_open_page_after_the_conversation_has_closed(page, site):
    site.apply({"flows/nudge.yaml": NUDGE})
    agent = site.add_agent(flows={"soon": LATER.replace("WHEN", "3s")})
    open_chat(page, site, f"agent={agent}")
    button(page, "Remind me").click()
    expect(answers(page).first).to_have_text("I will remind you.")
    Chat(site.visitor, conversation_id(page)).post("close")
    expect(answers(page).last).to_have_text("Still coming?")
    expect(page.get_by_text("This conversation has closed")).to_be_hidden()
    button(page, "Yes").click()
    expect(answers(page).last).to_have_text("Noted.")


@pytest.mark.slow
def test_scheduled_flows_are_listed_soonest_first_and_called_off(page, site):
    site.apply({"flows/recall.yaml": NUDGE.replace("Nudge", "Recall")})
    later = {f"in{days}": LATER.replace("WHEN", f"{days}d") for days in (9, 2)}
    later = {id: text.replace("nudge", "recall") for id, text in later.items()}
    agent = site.add_agent(flows=later)
    chats = [site.chat(agent, flow=id) for id in later]
    visit(page, site, "scheduled")
    field(page, "Flow").select_option("recall")
    rows = page.locator("tbody tr")
    expect(rows).to_contain_text(["in2 v1, at plan", "in9 v1, at plan"])
    assert not serious_violations(page)

    button(rows.first, chats[1].id[-8:]).click()
    own = page.get_by_role("region", name="Scheduled flows")
    expect(own).to_contain_text("in2")
    assert not serious_violations(page)
    button(own, "Call off").click()
    button(dialog(page), "Call off").click()
    expect(page.get_by_text("It is called off.")).to_be_visible()
    expect(own).to_be_hidden()
    [left] = site.admin.get("/scheduled-flows", params={"flow": "recall"}).json()["scheduled"]
    assert left["conversationId"] == chats[0].id
