"""Chromium, and what a person does on the chat page."""

import os
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support.processes import ADMIN_KEY, ROOT
from tests.support.waiting import PATIENCE

INERT_MARKUP = '<img src=x onerror="window.hit=1">'

# The headless shell has no windows to draw, which otherwise cost more than the pages do.
_BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
_AXE = ROOT / "ui/node_modules/axe-core/axe.min.js"

expect.set_options(timeout=PATIENCE * 1000)


@contextmanager
def chromium():
    names = (os.environ.get("CHROMIUM", ""), *_BROWSERS)
    installed = next(filter(None, map(shutil.which, names)), None)
    with sync_playwright() as playwright:
        # Without a GPU, Chromium would emulate one.
        plain = ["--disable-gpu", "--disable-software-rasterizer"]
        yield playwright.chromium.launch(executable_path=installed, args=plain)


def open_chat(page, deployment, tab="agent=sales"):
    page.goto(f"{deployment.api.url}/#{tab}")


def sign_in(page, deployment):
    page.request.post(f"{deployment.api.url}/api/v1/session", data={"key": ADMIN_KEY})


def message_box(page):
    return page.get_by_label("Message", exact=True)


def send(page, text):
    message_box(page).fill(text)
    message_box(page).press("Enter")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def answers(page):
    return page.locator(".bubble.assistant")


def conversation_id(page):
    page.wait_for_url("**/*conversation=*")
    return page.url.rpartition("=")[2]


def serious_violations(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(_AXE.read_text())
    found = page.evaluate("axe.run({iframes: false, resultTypes: ['violations']})")["violations"]
    return [
        (violation["id"], node["html"][:200], node.get("failureSummary"))
        for violation in found
        for node in violation["nodes"]
        if violation["impact"] in ("serious", "critical")
    ]
