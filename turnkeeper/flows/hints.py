"""What a flow's message tells a page, besides its text."""

from turnkeeper.base.records import Record
from turnkeeper.flows.fields import SlotValue


class InputHint(Record):
    """What kind of answer a flow's question takes, so that a page can offer a fitting input."""

    type: str
    min: float | str | None = None
    max: float | str | None = None
    multiple: bool = False
    choices: tuple[str, ...] = ()
    accept: tuple[str, ...] = ()
    fields: tuple["FormField", ...] = ()
    """For a question that asks for several slots at once."""


class FormField(Record):
    label: str
    input: InputHint
    optional: bool = False


class Link(Record):
    label: str
    url: str


class ShownCard(Record):
    title: str = ""
    text: str = ""
    image: str | None = None
    file: str | None = None
    links: tuple[Link, ...] = ()
    reply: str | None = None
    """What to send in order to choose it."""

    @property
    def as_text(self) -> str:
        links = (f"{link.label}: {link.url}" for link in self.links)
        return "\n".join(filter(None, (self.title, self.text, self.image, self.file, *links)))


class Guess(Record):
    """A value that a message asks the visitor to confirm."""

    slot: str
    value: SlotValue
