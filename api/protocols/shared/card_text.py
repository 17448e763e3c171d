"""Cards, for clients that can only show text."""

from typing import Any

from turnkeeper.flows.hints import ShownCard


def cards_after(text: str, piece: dict[str, Any]) -> str:
    """What `Message.as_text` adds to the text, given an `agent-message` event's payload."""
    cards = (ShownCard(**card) for card in piece.get("cards", ()))
    added = "\n\n".join(filter(None, (card.as_text for card in cards if not card.reply)))
    return f"\n\n{added}" if text and added else added
