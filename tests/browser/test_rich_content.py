"""What a model writes, as the chat page draws it."""

from threading import Event

import pytest
from playwright.sync_api import expect

from tests.support.browser import (
    INERT_MARKUP,
    answers,
    button,
    open_chat,
    send,
    serious_violations,
)
from tests.support.provider import Answer, Use
from tests.support.waiting import eventually

GITHUB = """| Plan | Seats |
|---|---|
| Team | 5 |

- [x] ~~Old~~ `code`

> Quoted

```python
def price(): return "ten"
```
"""
COLOUR = "element => getComputedStyle(element).color"


@pytest.mark.slow
def test_markdown_is_drawn_while_it_streams_and_code_follows_the_theme(page, shared, provider):
    go = Event()
    open_chat(page, shared)
    send(page, provider.script(Answer([GITHUB, "\nHalf **bol", go, "d**."])))
    expect(answers(page).locator("strong")).to_have_text("bol")
    expect(page.get_by_role("cell")).to_have_text(["Team", "5"])
    expect(page.get_by_role("checkbox")).to_be_checked()
    expect(answers(page).locator("del, blockquote")).to_have_text(["Old", "Quoted"])
    keyword = page.locator(".hljs-keyword").first
    in_light = keyword.evaluate(COLOUR)
    go.set()
    button(page, "Copy code").click()
    assert page.evaluate("navigator.clipboard.readText()") == 'def price(): return "ten"'
    assert not serious_violations(page)

    button(page, "Dark mode").click()
    page.reload()
    assert keyword.evaluate(COLOUR) != in_light
    expect(page.locator("body")).to_have_css("background-color", "rgb(23, 26, 25)")
    assert not serious_violations(page)


def test_markup_is_inert_and_other_sites_images_wait_for_a_click(page, shared, provider, shop):
    go = Event()
    links = f"![x]({shop.url}/leak) [y](javascript:window.hit=1)"
    open_chat(page, shared)
    answer = Answer([f"{INERT_MARKUP}\n\n{links}\n\n```html\n{INERT_MARKUP}", go])
    send(page, provider.script(answer, message=f"{INERT_MARKUP} on the page"))
    expect(answers(page).locator("pre")).to_have_text(INERT_MARKUP)
    expect(page.locator(".bubble.user")).to_have_text(f"{INERT_MARKUP} on the page")
    expect(page.locator(".bubble :is(img, iframe, a)")).to_have_count(0)
    go.set()
    expect(button(page, "Retry")).to_be_visible()
    expect(page.get_by_role("button", name="Show x from 127.0.0.1")).to_be_visible()
    assert (page.evaluate("window.hit"), shop.requests) == (None, [])


def test_html_is_previewed_in_a_sandbox(page, shared, provider, shop):
    html = f"""<p>Waiting</p><img src="{shop.url}/image"><script>
      const tries = [() => parent.document.title, () => localStorage, () => fetch("{shop.url}/f")];
      Promise.allSettled(tries.map(async (attempt) => attempt())).then((all) => {{
        document.querySelector("p").textContent = all.map(({{status}}) => status).join();
      }});
    </script>"""
    open_chat(page, shared)
    send(page, provider.script(Answer([f"```html\n{html}\n```"])))
    expect(page.frame_locator(".preview").locator("p")).to_have_text("rejected,rejected,rejected")
    assert shop.requests == []
    button(page, "Fullscreen").click()
    expect(page.locator(".fence:fullscreen")).to_be_visible()
    button(page, "Leave fullscreen").click()
    button(page, "Source").click()
    expect(answers(page).locator("pre")).to_contain_text("<p>Waiting</p>")


@pytest.mark.slow
def test_d2_is_loaded_when_a_diagram_appears_and_a_broken_one_shows_its_source(
    page, shared, provider
):
    open_chat(page, shared)
    send(page, "Hello")
    expect(answers(page)).to_have_count(1)
    assert len(page.frames) == 1
    send(page, provider.script(Answer(["```d2\nvisitor -> agent\n```\n\n```d2\na -> {\n```"])))
    diagram = page.get_by_role("img", name="Diagram")
    expect(diagram).to_be_visible()
    assert "visitor%3C%2Ftext" in diagram.get_attribute("src")
    eventually(lambda: diagram.evaluate("image => image.naturalWidth"))
    expect(page.get_by_role("status")).to_contain_text("This diagram cannot be drawn. 1:")
    expect(answers(page).locator("pre")).to_have_text("a -> {")


def test_generated_charts_and_files_are_shown_inline(page, shared, provider):
    code = "from PIL import Image; Image.new('RGB', (30, 20)).save('chart.png'); "
    code += "open('rows.csv', 'w').write('a,b')"
    open_chat(page, shared, f"agent={shared.add_agent(tools='[code_interpreter]')}")
    send(page, provider.script(Answer([Use("execute_python", code=code)]), Answer(["Here."])))
    expect(page.get_by_role("img", name="chart.png")).to_have_js_property("naturalWidth", 30)
    with page.expect_download() as download:
        page.get_by_role("link", name="rows.csv").click()
    assert download.value.path().read_text() == "a,b"
