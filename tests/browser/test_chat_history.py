"""Chats that are left, deleted or very many, and very many agents."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_chat_app import history
from tests.support.browser import (
    answers,
    button,
    conversation_id,
    message_box,
    open_chat,
    send,
    serious_violations,
)
from tests.support.deployment import basic_project

pytestmark = pytest.mark.slow

SAVE_CHATS = """async (count) => {
  const opening = indexedDB.open("turnkeeper");
  await new Promise((done) => (opening.onsuccess = done));
  const change = opening.result.transaction("sessions", "readwrite");
  for (let n = 0; n < count; n++) {
    const named = {id: `c${n}`, title: `Café ${n}`, tab: "agent=sales", party: "Sales"};
    change.objectStore("sessions").put({...named, model: null, messageCount: 2, at: n});
  }
  await new Promise((done) => (change.oncomplete = done));
}"""


def delete(page, entry):
    entry.hover()
    entry.get_by_role("button", name="Delete").click()
    button(page, "Delete").click()
    # While it is open, the history is hidden from queries by role, and so seems to be empty.
    expect(page.get_by_role("dialog")).to_have_count(0)


def drafts(page):
    return page.evaluate("Object.values(sessionStorage)")


def test_a_first_message_that_is_left_offline_is_listed_and_can_be_deleted(page, shared):
    open_chat(page, shared)
    expect(message_box(page)).to_be_visible()
    sent = []
    page.on("response", lambda response: "/messages" in response.url and sent.append(response.url))
    page.context.set_offline(True)
    for text in ("Never mind", "Left behind"):
        send(page, text)
        button(page, "New chat").click()
    expect(history(page)).to_contain_text(["Never mindNot sent yet", "Left behindNot sent yet"])
    delete(page, history(page).first)
    history(page).get_by_text("Left behind").click()
    expect(page.locator(".bubble.user")).to_have_text(["Left behind"])
    button(page, "New chat").click()

    page.context.set_offline(False)
    expect(history(page)).to_contain_text(["2 messages"])
    page.reload()
    expect(history(page)).to_have_count(1)
    history(page).get_by_text("2 messages").click()
    expect(answers(page)).to_have_text(["You said: Left behind"])
    id = conversation_id(page)
    assert [id in url for url in sent] == [True]
    delete(page, history(page))
    expect(history(page)).to_have_count(0)
    assert shared.visitor.get(f"/conversations/{id}").status_code == 410


def test_deleting_a_chat_deletes_its_draft_in_every_tab(page, shared):
    open_chat(page, shared)
    expect(message_box(page)).to_be_visible()
    page.context.set_offline(True)
    send(page, "Hello")
    message_box(page).fill("Typed before it had begun")
    page.context.set_offline(False)
    expect(answers(page)).to_have_count(1)
    other = page.context.new_page()
    other.goto(page.url)
    message_box(other).fill("My card number is")
    button(other, "New chat").click()
    assert (drafts(page), drafts(other)) == (["Typed before it had begun"], ["My card number is"])

    page.bring_to_front()
    delete(page, history(page))
    for tab in (page, other):
        expect(history(tab)).to_have_count(0)
        expect(message_box(tab)).to_have_value("")
        assert drafts(tab) == []


def test_a_message_that_is_refused_after_its_chat_was_left_is_kept(page, shared):
    agent = shared.add_agent()
    open_chat(page, shared, f"agent={agent}")
    expect(message_box(page)).to_be_visible()
    page.context.set_offline(True)
    send(page, "A long story")
    page.get_by_role("tab", name="Sales").click()
    expect(history(page)).to_have_count(1)
    shared.apply({f"agents/{agent}.yaml": "name: Agent\npublic: false"})
    page.context.set_offline(False)
    expect(history(page)).to_have_count(0)
    assert drafts(page) == ["A long story"]


def test_every_one_of_many_agents_and_chats_can_be_found(page, own, provider):
    agents = {f"agents/a{n}.yaml": f"name: Desk {n}\npublic: true" for n in range(110)}
    own.start(basic_project(provider) | agents, workers=0)
    open_chat(page, own)
    expect(page.get_by_text("will be listed here")).to_be_visible()
    page.evaluate(SAVE_CHATS, 120)
    page.reload()
    expect(history(page)).to_have_count(30)
    page.get_by_label("Search chats").fill("cafe 0")
    expect(history(page)).to_have_count(21)
    page.get_by_label("Search chats").fill("")
    button(page, "Show all 120").click()
    expect(history(page)).to_have_count(120)

    for width, name in ((1280, "Desk 57"), (375, "Desk 104")):
        page.set_viewport_size({"width": width, "height": 700})
        button(page, "All 111").press("Enter")
        expect(page.get_by_role("dialog").get_by_role("listitem")).to_have_count(111)
        page.keyboard.type(name)
        assert not serious_violations(page)
        page.keyboard.press("Enter")
        expect(page.get_by_role("tab", name=name, selected=True)).to_be_in_viewport(ratio=0.9)
        assert page.evaluate("document.documentElement.scrollWidth") == width


def test_a_flow_that_needs_no_model_shows_a_visitor_nothing_about_models(page, own, provider):
    files = basic_project(provider)
    own.start({name: text for name, text in files.items() if not name.startswith("llms/")})
    open_chat(page, own)
    expect(button(page, "Book a demo")).to_be_visible()
    about_models = page.locator(".dock .notice, .context")
    expect(about_models).to_have_count(0)

    own.apply(files)
    page.reload()
    button(page, "Book a demo").click()
    expect(answers(page)).to_have_count(1)
    expect(about_models).to_have_count(0)
    button(page, "New chat").click()
    send(page, "Hello")
    expect(page.get_by_role("meter")).to_be_visible()
