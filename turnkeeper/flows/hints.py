"""What a flow's message tells a page, besides its text."""

from turnkeeper.base.records import Record
from turnkeeper.flows.slots.base import SlotValue


class InputHint(Record):
    """What kind of answer a flow's question takes, so that a page can offer a fitting input."""

    type: str
    min: float | str | None = None
    max: float | str | None = None
    multiple: bool = False
    choices: tuple[str, ...] = ()
    accept: tuple[str, ...] = ()


class Guess(Record):
    """A value that a message asks the visitor to confirm."""

    slot: str
    value: SlotValue
