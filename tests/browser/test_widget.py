"""The widget, on somebody else's site."""

import time
from threading import Event

import jwt
from playwright.sync_api import expect

from tests.flows.test_approvals_and_timers import REVIEW
from tests.support.browser import (
    INERT_MARKUP,
    answers,
    button,
    message_box,
    send,
    serious_violations,
)
from tests.support.deployment import PAYLOAD_KEY
from tests.support.provider import Answer
from tests.support.website import Page

HOSTILE = """<!doctype html><html lang="en"><title>Shop</title>
<style>html { font-size: 40px } * { color: red !important; letter-spacing: 9px !important }
button, textarea, .panel { display: none !important }</style><main class="message">Shop</main>"""


def visit(page, shared, shop, agent, attributes=""):
    tag = f'<script src="{shared.api.url}/widget.js" data-agent="{agent}" {attributes}></script>'
    shop.pages["/"] = Page(HOSTILE + tag)
    page.goto(shop.url)


def test_one_tag_gives_a_small_isolated_chat_that_outlives_the_page(page, shared, provider, shop):
    finished = []
    page.on("requestfinished", lambda request: finished.append(request))
    visit(page, shared, shop, shared.add_agent(origins=[shop.url]), 'data-greeting="Ahoy"')
    button(page, "Open chat").click()
    greeting = page.get_by_role("heading", name="Ahoy")
    expect(greeting).to_have_css("color", "rgb(27, 31, 30)")
    expect(message_box(page)).to_have_css("font-size", "16px")
    expect(message_box(page)).to_be_focused()
    expect(page.locator(".panel-bar b")).to_have_css("letter-spacing", "normal")
    expect(page.locator("main")).to_have_css("display", "block")
    scripts = [request for request in finished if request.resource_type == "script"]
    assert 10_000 < sum(request.sizes()["responseBodySize"] for request in scripts) < 60_000

    go = Event()
    send(page, provider.script(Answer([f"**Look**\n\n```html\n{INERT_MARKUP}", go, "\n```"])))
    expect(answers(page).locator("pre")).to_have_text(INERT_MARKUP)
    expect(page.locator(".bubble :is(img, iframe)")).to_have_count(0)
    page.reload()
    expect(answers(page).locator("strong")).to_have_text("Look")
    go.set()
    expect(page.frame_locator(".preview").locator("img")).to_have_count(1)
    assert page.evaluate("window.hit") is None

    page.locator(".composer input").set_input_files(
        {"name": "note.txt", "mimeType": "text/plain", "buffer": b"A note"}
    )
    send(page, "With a file")
    expect(page.get_by_role("link", name="note.txt")).to_be_visible()
    expect(answers(page)).to_have_count(2)
    assert not serious_violations(page)
    page.keyboard.press("Escape")
    expect(button(page, "Open chat")).to_be_focused()


def test_the_page_opens_themes_and_starts_a_flow_and_replies_wait_unread(page, shared, shop):
    flows = {"review": REVIEW.replace("TIMEOUT", "1h")}
    visit(page, shared, shop, agent := shared.add_agent(flows=flows, origins=[shop.url]))
    page.evaluate(
        "Turnkeeper.theme({accent: '#ffd400', mode: 'dark'}); Turnkeeper.startFlow('review')"
    )
    expect(answers(page)).to_have_text(["How much?"])
    expect(page.get_by_role("dialog")).to_have_css("background-color", "rgb(23, 26, 25)")
    page.evaluate("Turnkeeper.send('250')")
    expect(page.locator(".bubble.user")).to_have_css("background-color", "rgb(255, 212, 0)")
    expect(page.get_by_role("status")).to_contain_text("Waiting for approval")
    assert not serious_violations(page)

    page.evaluate("Turnkeeper.close()")
    expect(page.get_by_role("dialog")).to_be_hidden()
    mine = {"conversationId": page.evaluate(f"localStorage['turnkeeper {agent}']")}
    (approval,) = shared.admin.get("/approvals", params=mine).json()["approvals"]
    shared.admin.post(f"/approvals/{approval['id']}", json={"decision": "approve"})
    expect(button(page, "Open chat, 1 unread")).to_be_visible()
    page.evaluate("Turnkeeper.open()")
    expect(answers(page).last).to_have_text("Approved.")
    page.evaluate("Turnkeeper.newChat()")
    expect(answers(page)).to_have_count(0)


def test_each_person_in_one_browser_has_a_chat_of_their_own(page, shared, shop):
    agent = shared.add_agent(origins=[shop.url])

    def token(user):
        return jwt.encode({"sub": user, "exp": time.time() + 600}, PAYLOAD_KEY)

    def arrive(user):
        visit(page, shared, shop, agent, f'data-identity="{token(user)}"' if user else "")
        page.evaluate("Turnkeeper.open()")
        expect(message_box(page)).to_be_visible()

    arrive("ana")
    send(page, "Ana's secret")
    expect(answers(page)).to_have_text(["You said: Ana's secret"])
    for other in ("bo", None):
        arrive(other)
        expect(page.get_by_text("How can we help?")).to_be_visible()

    page.evaluate("token => Turnkeeper.identify(token)", token("ana"))
    expect(answers(page)).to_have_text(["You said: Ana's secret"])
    page.evaluate("Turnkeeper.identify()")
    expect(answers(page)).to_have_count(0)
    send(page, "Before signing in")
    expect(answers(page)).to_have_text(["You said: Before signing in"])
    arrive("cy")
    expect(answers(page)).to_have_text(["You said: Before signing in"])
    arrive(None)
    expect(page.get_by_text("How can we help?")).to_be_visible()


def test_a_site_that_is_not_listed_is_told_what_to_add(page, shared, shop):
    visit(page, shared, shop, shared.add_agent(origins=["https://elsewhere.example"]))
    button(page, "Open chat").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"add {shop.url} to its origins")
