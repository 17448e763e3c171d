"""Conversation titles."""

import re

MAX_TITLE_CHARS = 60


def shorten(text: str) -> str:
    line = " ".join(text.split())
    return line if len(line) <= MAX_TITLE_CHARS else line[: MAX_TITLE_CHARS - 1].rstrip() + "…"


def from_model(answer: str) -> str:
    """The title in a model's answer, without the label, quotes and emphasis that models add."""
    first_line = answer.strip().partition("\n")[0]
    unlabelled = re.sub(r"^\W*title\W*:", "", first_line, flags=re.IGNORECASE)
    return shorten(unlabelled.strip(" \"'“”«»*#`."))
