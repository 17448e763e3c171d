"""A fetched web page's text and links."""

import re
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import urldefrag, urljoin

from turnkeeper.infra.http.crawler import Page

_BLOCKS = "p div li tr br h1 h2 h3 h4 h5 h6 pre blockquote section article dt dd".split()  # noqa: SIM905


class Parsed(NamedTuple):
    title: str
    text: str
    links: dict[str, str]
    """The text of each link, by its address."""
    locale: str = ""


def parse(page: Page) -> Parsed:
    from bs4 import BeautifulSoup

    soup = BeautifulSoup(page.content, "lxml", from_encoding=page.charset)
    title = " ".join(soup.title.get_text().split()) if soup.title else ""
    links: dict[str, str] = {}
    for anchor in soup.select("main a[href], article a[href]") + soup.select("a[href]"):
        with suppress(ValueError):
            url = urldefrag(urljoin(page.url, str(anchor["href"]).strip())).url
            if url.startswith(("http://", "https://")) and url != page.url and len(url) < 2000:
                links.setdefault(url, " ".join(anchor.get_text().split())[:200])
    for unread in soup(["head", "script", "style", "noscript", "template", "svg", "nav"]):
        unread.decompose()
    for element in soup([*_BLOCKS, "td", "th"]):
        element.append("\n" if element.name in _BLOCKS else " | ")
    text = re.sub(r" ?\n\s*", "\n", re.sub(r"[^\S\n]+", " ", soup.get_text()))
    return Parsed(
        title[:300], text.strip(), links, str(soup.html.get("lang", ""))[:35] if soup.html else ""
    )
