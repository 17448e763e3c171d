"""What a flow can show besides text: pictures, files and links, on cards."""

import re
from typing import Self
from urllib.parse import quote

from pydantic import Field, model_validator

from turnkeeper.base.records import Authored
from turnkeeper.flows.computing import expressions, templates
from turnkeeper.flows.computing.errors import ExpressionError
from turnkeeper.flows.computing.scope import Scope
from turnkeeper.flows.fields import Expression, Keys
from turnkeeper.flows.form_hints import begins_with
from turnkeeper.flows.hints import Link, ShownCard
from turnkeeper.languages.locales import Localized, pick

MAX_CARDS = 50
_ONE_VALUE = re.compile(r"\{\{(?:(?!\{\{).)*\}\}", re.DOTALL)
_WEB = re.compile(r"(?i)(https?://[^\s/]|/[^\s/\\])\S{0,2000}")
_OTHER_LINKS = re.compile(r"(?i)(mailto|tel):\S{1,500}")


class LinkButton(Authored):
    label: Localized
    url: Localized


class Card(Authored):
    model_config = begins_with("title", "text", "image", "links")

    each: Expression | None = None
    """A list. There is a card for each `item` of it."""
    title: Localized | None = None
    text: Localized | None = None
    image: Localized | None = None
    """The address of a picture."""
    file: Localized | None = None
    """The address of a file to download. For a file slot, `{{ receipt.url }}`."""
    links: tuple[LinkButton, ...] = Field((), max_length=5)

    @model_validator(mode="after")
    def _check_content(self) -> Self:
        if not self.texts():
            raise ValueError("has an empty card. Give it a title, text, image, file or links")
        return self

    def texts(self) -> dict[Keys, dict[str, str]]:
        own = {"title": self.title, "text": self.text, "image": self.image, "file": self.file}
        found: dict[Keys, dict[str, str]] = {(key,): text for key, text in own.items() if text}
        for index, link in enumerate(self.links):
            found |= {("links", str(index), key): text for key, text in dict(link).items()}
        return found

    def shown(self, scope: Scope) -> list[ShownCard]:
        if not self.each:
            return [self._filled_in(scope)]
        if not isinstance(items := expressions.value_of(self.each, scope), list | None):
            raise ExpressionError("'each' is not a list")
        return [self._filled_in(scope.plus({"item": item})) for item in (items or ())[:MAX_CARDS]]

    def _filled_in(self, scope: Scope) -> ShownCard:
        def worded(text: dict[str, str] | None) -> str:
            return templates.render(pick(text, scope.locale), scope).strip() if text else ""

        links = ((worded(link.label), _address(link.url, scope)) for link in self.links)
        return ShownCard(
            title=worded(self.title),
            text=worded(self.text),
            image=web_address(_address(self.image, scope)),
            file=web_address(_address(self.file, scope)),
            links=tuple(
                Link(label=label, url=url)
                for label, url in links
                if label and (web_address(url) or _OTHER_LINKS.fullmatch(url))
            ),
        )


def web_address(value: object) -> str | None:
    """None for anything that a browser would not simply fetch, such as `javascript:`."""
    text = value.strip().replace(" ", "%20") if isinstance(value, str) else ""
    return text if _WEB.fullmatch(text) else None


def _address(text: dict[str, str] | None, scope: Scope) -> str:
    """A value that is only part of an address cannot change the rest of it."""
    source = pick(text, scope.locale).strip() if text else ""
    if _ONE_VALUE.fullmatch(source):
        return templates.render(source, scope).strip()
    return templates.render(source, scope, lambda value: quote(value, safe=""))
