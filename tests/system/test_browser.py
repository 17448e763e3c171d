"""The chat page in Chromium."""

import os
import shutil
from threading import Event

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.provider import TITLE, Answer, Refuse
from tests.system.test_waits import REVIEW

expect.set_options(timeout=45_000)


@pytest.fixture(scope="module")
def browser():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    installed = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=installed)


@pytest.fixture
def page(browser):
    with browser.new_context() as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        assert not errors


def open_chat(page, deployment):
    page.goto(f"{deployment.api.url}/#agent=sales")


def send(page, text):
    page.get_by_label("Message", exact=True).fill(text)
    page.keyboard.press("Enter")


def answers(page):
    return page.locator(".bubble.assistant")


def test_a_visitor_completes_the_flow_across_a_reload(page, shared):
    open_chat(page, shared)
    page.get_by_role("button", name="Book a demo").click()
    expect(answers(page)).to_have_text(["What is your work email?"])
    send(page, "a*b*c@example.com")
    expect(answers(page).last).to_have_text("How many seats?")

    page.reload()
    expect(answers(page).last).to_have_text("How many seats?")
    send(page, "120")
    page.get_by_role("button", name="Enterprise").click()
    expect(answers(page).last).to_have_text("Thanks, we will write to a*b*c@example.com.")
    expect(page.locator(".bubble.user")).to_have_text(["a*b*c@example.com", "120", "Enterprise"])

    page.get_by_role("button", name="New chat").click()
    expect(answers(page)).to_have_count(0)
    page.go_back()
    expect(answers(page)).to_have_count(4)


def test_an_answer_streams_survives_a_reload_and_can_be_stopped(page, shared, provider):
    go = Event()
    open_chat(page, shared)
    send(page, provider.script(Answer(["**Bold** start", go, ", then more", Event()])))
    expect(answers(page).locator("strong")).to_have_text("Bold")
    page.reload()
    expect(answers(page)).to_have_text(["Bold start"])
    go.set()
    expect(answers(page)).to_have_text(["Bold start, then more"])
    page.get_by_role("button", name="Stop").click()
    expect(answers(page)).to_have_text(["Bold start, then moreStopped"])


def test_a_failed_turn_names_its_cause_and_can_be_tried_again(page, shared, provider):
    open_chat(page, shared)
    send(page, provider.script(Refuse(401), Answer(["Better."])))
    expect(page.get_by_role("alert")).to_contain_text("API key was refused")
    page.get_by_role("button", name="Try again").click()
    expect(answers(page)).to_have_text(["Better."])
    expect(page).to_have_title(TITLE)


def test_markup_from_a_visitor_or_a_model_is_inert(page, shared):
    markup = '<img src=x onerror="window.hit=1"> ![x](/leak) [y](javascript:window.hit=1)'
    open_chat(page, shared)
    send(page, markup)
    expect(answers(page)).to_contain_text("<img src=x")
    expect(page.locator(".bubble.user")).to_have_text(markup)
    expect(page.locator(".bubble img, .bubble a[href^=javascript]")).to_have_count(0)


def test_the_page_rides_out_a_killed_worker_and_a_killed_api(page, own, provider):
    own.start()
    open_chat(page, own)
    send(page, provider.script(Answer(["Your total is 4", Event()]), Answer(["The total is 42."])))
    expect(answers(page)).to_have_text(["Your total is 4"])
    own.workers[0].kill()
    own.start_worker()
    expect(answers(page)).to_have_text(["The total is 42."])

    own.api.kill()
    expect(page.get_by_role("status")).to_contain_text("Reconnecting")
    send(page, "Still there?")
    own.start_api(port=own.api.url.rpartition(":")[2])
    expect(answers(page)).to_have_text(["The total is 42.", "You said: Still there?"])


def test_an_approval_arrives_between_turns(page, shared):
    agent = shared.add_agent(flows={"review": REVIEW.replace("TIMEOUT", "1h")})
    page.goto(f"{shared.api.url}/#agent={agent}")
    page.get_by_role("button", name="Review").click()
    expect(answers(page)).to_have_text(["How much?"])
    send(page, "250")
    expect(page.get_by_role("status")).to_contain_text("Waiting for approval")
    mine = {"conversationId": page.url.rpartition("=")[2]}
    (approval,) = shared.admin.get("/approvals", params=mine).json()["approvals"]
    shared.admin.post(f"/approvals/{approval['id']}", json={"decision": "approve"})
    expect(answers(page)).to_have_text(["How much?", "Asking.", "Approved."])
    expect(page.get_by_role("status")).to_have_count(0)


def test_an_unknown_conversation_says_so(page, shared):
    page.goto(f"{shared.api.url}/#conversation=nope")
    expect(page.get_by_text("This conversation is not here")).to_be_visible()
