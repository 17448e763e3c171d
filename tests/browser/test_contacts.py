"""A signed-in person's chats in the page and the widget, and contacts in the console."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser.test_widget import visit
from tests.contacts.desk import Desk, someone, token
from tests.contacts.test_links import redeem
from tests.support.browser import (
    answers,
    button,
    message_box,
    open_chat,
    send,
    serious_violations,
    sign_in,
)
from tests.support.receiver import Receiver
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


@pytest.fixture
def desk(shared, shop):
    with Receiver() as bridge:
        yield Desk(shared, bridge, origins=[shop.url])


def test_the_page_resumes_a_persons_chats_and_shows_the_next_person_nothing(page, shared, desk):
    ana, tab = someone("äna"), f"agent={desk.agent}"
    desk.book(ana)
    open_chat(page, shared, f"{tab}&identity={token(ana)}")
    expect(page.get_by_text(f"Signed in as {ana}")).to_be_visible()
    chats = page.locator(".sessions li > :first-child")
    chats.click()
    expect(answers(page)).to_have_text(["Who?", "Booked."])
    page.reload()
    expect(answers(page)).to_have_count(2)
    assert page.url.endswith(f"#{tab}")

    button(page, "Continue on Pigeon").click()
    code = page.locator(".one-time-code code").inner_text()
    link = page.get_by_role("link", name="Open Pigeon")
    expect(link).to_have_attribute("href", f"https://pigeon.example/?start={code}")
    assert serious_violations(page) == []
    button(page, "Close").click()

    button(page, "New chat").click()
    message_box(page).fill("Ana's draft")
    open_chat(page, shared, f"{tab}&identity={token(someone('bo'))}")
    expect(page.get_by_text("You have no chats yet.")).to_be_visible()
    expect(message_box(page)).to_have_value("")
    button(page, "Sign out").click()
    expect(button(page, "Admin sign-in")).to_be_visible()
    for _ in range(2):
        page.go_back()
        expect(page.get_by_text("How can we help?")).to_be_visible()
    expect(chats).to_have_count(0)


def test_the_widget_resumes_a_chat_from_another_device(page, shared, shop, desk):
    ana = someone()
    desk.book(ana)
    visit(page, shared, shop, desk.agent, f'data-identity="{token(ana)}"')
    button(page, "Open chat").click()
    button(page, "Resume “Book”").click()
    expect(answers(page)).to_have_text(["Who?", "Booked."])
    button(page, "Your chats").click()
    expect(page.locator(".your-chats button")).to_have_count(1)
    page.set_viewport_size({"width": 375, "height": 700})
    expect(page.locator(".panel:modal")).to_be_visible()
    page.locator(".your-chats button").click(trial=True)
    page.keyboard.press("Escape")
    expect(button(page, "Your chats")).to_be_focused()
    page.keyboard.press("Enter")

    page.evaluate("Turnkeeper.identify()")
    expect(page.locator(".your-chats, .bubble")).to_have_count(0)
    send(page, "Before signing in")
    expect(answers(page)).to_have_count(1)
    page.evaluate("token => Turnkeeper.identify(token)", token(bo := someone()))
    eventually(lambda: page.evaluate("1") and desk.own(bo)["total"])
    button(page, "Your chats").click()
    expect(page.locator(".your-chats bdi")).to_have_count(1)
    expect(page.locator(".your-chats")).not_to_contain_text("Book")


def test_an_admin_finds_exports_and_erases_a_contact(page, shared, desk):
    desk.book(ana := someone("<b>ana</b>"))
    sign_in(page, shared)
    page.goto(f"{shared.api.url}/console#/contacts")
    page.get_by_role("searchbox").fill(ana)
    expect(page.locator("tbody tr")).to_have_count(1)
    page.get_by_role("link", name=ana).click()
    expect(page.get_by_role("region", name="Slots")).to_contain_text("Ana Quill")
    assert serious_violations(page) == []
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()
    assert json.loads(download.value.path().read_text())["userId"] == ana
    button(page, "Call off").click()
    page.get_by_role("dialog").get_by_role("button", name="Call off").click()
    expect(page.get_by_text("Nothing is to start later.")).to_be_visible()
    button(page, "Erase").click()
    button(page, "Erase for good").click()
    expect(page.get_by_text("No contact matches that.")).to_be_visible()


def test_an_admin_detaches_an_address_and_the_contact_keeps_the_rest(page, shared, desk):
    chat, phone = desk.book(someone()), someone("phone")
    redeem(desk, (desk.code(chat), desk.address(phone)))
    sign_in(page, shared)
    page.goto(f"{shared.api.url}/console#/contacts?contact={desk.contact(chat)['id']}")
    button(page, "Detach").click()
    asking = page.get_by_role("dialog")
    expect(asking).to_contain_text(f"Detach {phone}?")
    asking.get_by_role("button", name="Detach").click()
    expect(page.get_by_text(phone)).to_have_count(0)
    expect(page.get_by_role("region", name="Slots")).to_contain_text("Ana Quill")
    assert desk.contact(chat)["addresses"] == []
