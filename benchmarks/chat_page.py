"""Whether typing and scrolling stay smooth while an answer streams into a long conversation.

python -m benchmarks.chat_page [--messages 500]
"""

import statistics
import time

import click
from playwright.sync_api import expect

from benchmarks.stack import deployment
from tests.support.browser import answers, button, chromium, message_box, open_chat, send
from tests.support.provider import Answer

TOKENS_A_SECOND = 80
SECONDS = 8
PASSAGE = """Here is **one way** to do it, with a [link](https://example.com) and `some code`.

- The first point, which runs on for long enough to wrap on a narrow screen
- The second point

```python
def total(rows):
    return sum(row.price * row.count for row in rows)
```

| Plan | Seats |
|---|---|
| Team | 5 |

"""
WATCH = """() => {
  window.seen = {frames: [], keys: []};
  let last = performance.now();
  requestAnimationFrame(function tick() {
    seen.frames.push(performance.now() - last);
    last = performance.now();
    requestAnimationFrame(tick);
  });
  // A task queued from a frame's callback runs once that frame is drawn.
  addEventListener("keydown", ({timeStamp}) => requestAnimationFrame(() =>
    setTimeout(() => seen.keys.push(performance.now() - timeStamp))));
}"""


def long_conversation(site, count):
    pair = [
        {"role": "user", "content": "How do I add it up?"},
        {"role": "assistant", "content": PASSAGE},
    ]
    body = {"messages": (pair * (count // 2))[:-1]}
    response = site.visitor.post(f"{site.api.url}/api/v2/ai-agent/sales/chat", json=body)
    return response.raise_for_status().headers["X-Conversation-Id"]


def while_doing(page, action):
    page.evaluate("seen.frames = []; seen.keys = []")
    until = time.monotonic() + SECONDS
    while time.monotonic() < until:
        action()
        page.wait_for_timeout(60)
    return page.evaluate("seen")


def describe(name, times):
    p95 = statistics.quantiles(times, n=20)[-1]
    figures = (
        f"median {statistics.median(times):.0f} ms, p95 {p95:.0f} ms, slowest {max(times):.0f} ms"
    )
    return f"{name:26} {figures} ({len(times)})"


@click.command(help=__doc__)
@click.option("--messages", default=500)
def main(messages):
    with (
        deployment() as site,
        chromium() as browser,
    ):
        id, page = long_conversation(site.start(), messages), browser.new_page()
        began = time.monotonic()
        open_chat(page, site, f"agent=sales&conversation={id}")
        expect(answers(page)).to_have_count(messages // 2)
        opened = time.monotonic() - began
        page.wait_for_timeout(5000)
        text = PASSAGE * 100
        tokens = [text[at : at + 4] for at in range(0, len(text), 4)]
        send(page, site.provider.script(Answer(tokens, pause=1 / TOKENS_A_SECOND)))
        expect(answers(page)).to_have_count(messages // 2 + 1)
        page.evaluate(WATCH)
        typing = while_doing(page, lambda: page.keyboard.press("a"))
        page.mouse.move(700, 300)
        scrolling = while_doing(page, lambda: page.mouse.wheel(0, -300))
        assert len(message_box(page).input_value()) >= len(typing["keys"])
        assert button(page, "Stop").is_visible(), "The answer ended before the measuring did."
    print(f"Opening {messages} messages took {opened:.1f} s")
    print(describe("Key to paint", typing["keys"]))
    print(describe("Frames while typing", typing["frames"]))
    print(describe("Frames while scrolling", scrolling["frames"]))


if __name__ == "__main__":
    main()
