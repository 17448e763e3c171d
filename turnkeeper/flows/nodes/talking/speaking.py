"""What the nodes that send a message share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from turnkeeper.flows.cards import Card
from turnkeeper.flows.fields import Keys
from turnkeeper.flows.nodes.base import Node

if TYPE_CHECKING:
    pass


class Speaking(Node):
    decides_by_values = False

    format: Literal["text", "markdown"] = "text"
    """Of its own message. Values that are put into Markdown stay text."""
    cards: tuple[Card, ...] = Field((), max_length=20)
    """Shown below its own message."""

    def expressions(self) -> dict[Keys, str]:
        return {("cards", str(i), "each"): c.each for i, c in enumerate(self.cards) if c.each}

    def texts(self) -> dict[Keys, dict[str, str]]:
        return super().texts() | {
            ("cards", str(index), *keys): text
            for index, card in enumerate(self.cards)
            for keys, text in card.texts().items()
        }

    def takes_null(self, keys: Keys) -> bool:
        return keys[0] == "cards"

    @property
    def shows_values_plainly(self) -> bool:
        return self.format == "text" and not self.cards
