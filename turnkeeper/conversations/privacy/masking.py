"""Keeping a conversation's personal values out of what staff and providers read."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from pydantic import JsonValue

from turnkeeper.base.references import reference_to
from turnkeeper.conversations.messages import Message
from turnkeeper.conversations.privacy import spellings
from turnkeeper.conversations.privacy.personal_values import MASK, Personal
from turnkeeper.conversations.privacy.spellings import Form, as_text
from turnkeeper.documents.files import Reading
from turnkeeper.flows.personal_slots import is_pii
from turnkeeper.flows.refs import NodeRef
from turnkeeper.flows.slots.choice import ChoiceSlot
from turnkeeper.models.records import ToolCall

# A loop may replace a large value thousands of times.
_VALUES_TAKEN_APART = 10
_FILE_ID = re.compile("(?<=/files/)[0-9a-f]{32}")
_PLACEHOLDER = re.compile(r"\[(\w{1,72})\]")
_BEGUN_PLACEHOLDER = re.compile(r"\[\w{0,72}\Z")


class Masker:
    """For staff. With `pii_only`, private slots are left as they are."""

    def __init__(
        self, personal: Personal, *, pii_only: bool = False, unread_too: bool = False
    ) -> None:
        self.personal = personal
        self._pii_only = pii_only
        self._unread_too = unread_too

    def hides(self, slot: str) -> bool:
        return is_pii(slot) if self._pii_only else self.personal.is_personal(slot)

    def mask_of(self, slot: str) -> str:
        return MASK

    def text(self, text: str) -> str:
        pattern, groups = self._finder
        if not groups:
            return text
        return pattern.sub(
            lambda found: self._in_place_of(*groups[(found.lastindex or 1) - 1]), text
        )

    def slot(self, name: str, value: JsonValue) -> JsonValue:
        return self.mask_of(name) if self.hides(name) and value is not None else self.json(value)

    def json(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {self.text(key): self.slot(key, item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.json(item) for item in value]
        if value is None or isinstance(value, bool):
            return value
        return value if (shown := self.text(str(value))) == str(value) else shown

    def message(self, message: Message) -> Message:
        slot, result = self.hidden_whole(message), message.result
        return message.but(
            content=self.mask_of(slot) if slot else self.text(message.content),
            files=tuple(file.but(name=self.text(file.name)) for file in message.files),
            guess=message.guess
            and message.guess.but(value=self.slot(message.guess.slot, message.guess.value)),
            quick_replies=tuple(map(self.text, message.quick_replies)),
            input=message.input
            and message.input.but(choices=tuple(map(self.text, message.input.choices))),
            notices=tuple(map(self.text, message.notices)),
            causes=tuple(map(self.text, message.causes)),
            tool_calls=tuple(map(self._call, message.tool_calls)),
            result=result and result.but(call=self._call(result.call)),
        )

    def hidden_whole(self, message: Message) -> str | None:
        """The slot whose value it has in a form that cannot be found, as dates are written."""
        if message.role == "user":
            state = self.personal.state
            if self._unread_too and message.turn > state.cursor + state.in_turn:
                return "unread"
            given = (g for g in self.personal.given.get(message.turn, ()) if self.hides(g[0]))
            return next(
                (s for s, v in given if message.content and not self._has(message, s, v)), None
            )
        if message.guess and self.hides(message.guess.slot):
            return message.guess.slot
        return self._lost_in(message.spoken_at) if message.verbatim else None

    def wording(self, place: NodeRef | None, text: str) -> str:
        """Of a flow's step, such as the request of an approval."""
        return self.mask_of(slot) if (slot := self._lost_in(place)) else self.text(text)

    def _lost_in(self, place: NodeRef | None) -> str | None:
        """A slot that the step's wording shows in a way that cannot be searched for."""
        personal = self.personal
        for name, is_plain in personal.worded.get(place, {}).items() if place else ():
            values = personal.values.get(name, ()) if self.hides(name) else ()
            if any(not (is_plain and self._whole_form(name, value)) for value in values):
                return name
        return None

    def _has(self, message: Message, slot: str, value: JsonValue) -> bool:
        if isinstance(value, dict) and any(file.id == value.get("id") for file in message.files):
            return True
        is_choice = isinstance(self.personal.slots.get(slot), ChoiceSlot)
        form = None if is_choice or value is None else self._whole_form(slot, value)
        return bool(form and re.search(form.pattern, message.content, re.IGNORECASE))

    def _call(self, call: ToolCall) -> ToolCall:
        given = json.loads(call.arguments)
        shown = self.json(given)
        return call if shown == given else call.but(arguments=json.dumps(shown, ensure_ascii=False))

    def _whole_form(self, name: str, value: JsonValue) -> Form | None:
        """Masking every 2 would spoil the text, and show that a private slot holds 2."""
        form = spellings.whole_form(self.personal.slots.get(name), value)
        return form if form and (is_pii(name) or len(form.text) >= spellings.SHORTEST) else None

    def _forms(self, name: str) -> Iterator[Form]:
        slot, values = self.personal.slots.get(name), self.personal.values[name]
        yield from filter(None, (self._whole_form(name, value) for value in values))
        for value in values[-_VALUES_TAKEN_APART:]:
            yield from spellings.parts_of(slot, value)
        if isinstance(slot, ChoiceSlot):
            for choice in self._choices_to_hide(name, slot):
                yield from map(spellings.form_of, (choice, *slot.display.get(choice, {}).values()))

    def _choices_to_hide(self, name: str, slot: ChoiceSlot) -> tuple[str, ...]:
        """All of them, or the gap in the list would show which was chosen."""
        return slot.choices

    def _in_place_of(self, slot: str, form: Form) -> str:
        return self.mask_of(slot)

    @cached_property
    def _every_form(self) -> dict[str, list[Form]]:
        hidden = (name for name in self.personal.values if self.hides(name))
        return {name: list(dict.fromkeys(self._forms(name))) for name in hidden}

    @cached_property
    def _finder(self) -> tuple[re.Pattern[str], list[tuple[str, Form]]]:
        """One group for each form, the longest first."""
        found = [(name, form) for name, own in self._every_form.items() for form in own]
        found.sort(key=lambda pair: -len(pair[1].text))
        return re.compile("|".join(f"({form.pattern})" for _, form in found), re.IGNORECASE), found


class Placeholders(Masker):
    """For a provider. A model may use a `pii_` placeholder, and the value is then put back."""

    def mask_of(self, slot: str) -> str:
        return f"[{slot}]"

    def reading(self, file: str, reading: Reading) -> Reading:
        held = (value for values in self.personal.values.values() for value in values)
        if any(isinstance(value, dict) and value.get("id") == file for value in held):
            return Reading(notice="is personal, and is kept from you.")
        return reading.but(text=self.text(reading.text))

    def restored(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.restored(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.restored(item) for item in value]
        if not isinstance(value, str):
            return value
        held = self.restorable
        return _PLACEHOLDER.sub(lambda m: held.get(m[1], m[0]), value)

    @cached_property
    def restorable(self) -> Mapping[str, str]:
        """Never a private one, which a visitor could then ask the model for."""
        held = self.personal.state.flows.slots
        names = [n for n in self._every_form if is_pii(n) and not self._is_private(n)]
        parts = {
            self._in_place_of(name, form)[1:-1]: form.text
            for name in names
            for form in self._every_form[name]
        }
        return parts | {name: as_text(held[name]) for name in names if name in held}

    def _is_private(self, name: str) -> bool:
        slot = self.personal.slots.get(name)
        return slot.private if slot else name in self.personal.state.flows.hidden

    def _in_place_of(self, slot: str, form: Form) -> str:
        """A part of a value, or an earlier one, has a placeholder of its own."""
        is_whole = form.text == as_text(self.personal.state.flows.slots.get(slot))
        return f"[{slot}]" if is_whole else f"[{slot}_{self._numbers[slot][form]}]"

    @cached_property
    def _numbers(self) -> dict[str, dict[Form, int]]:
        return {
            name: {form: number for number, form in enumerate(own, 1)}
            for name, own in self._every_form.items()
        }

    def _choices_to_hide(self, name: str, slot: ChoiceSlot) -> tuple[str, ...]:
        held = set(spellings.leaves_of(self.personal.values[name]))
        return tuple(choice for choice in slot.choices if choice in held)


class Restorer:
    """For text that arrives piece by piece. It holds back only what may become a placeholder."""

    def __init__(self, placeholders: Placeholders) -> None:
        self._placeholders = placeholders
        self._held = ""

    def feed(self, piece: str) -> str:
        if not self._placeholders.personal.values:
            return piece
        text = self._held + piece
        cut = begun.start() if (begun := _BEGUN_PLACEHOLDER.search(text)) else len(text)
        self._held = text[cut:]
        return str(self._placeholders.restored(text[:cut]))

    def flush(self) -> str:
        held, self._held = self._held, ""
        return held


def without_credentials(value: Any, conversation: str) -> Any:
    """The conversation's id and its files' addresses, each of which opens it without a key."""
    if isinstance(value, str):
        return _FILE_ID.sub(MASK, value.replace(conversation, reference_to(conversation)))
    if isinstance(value, list):
        return [without_credentials(item, conversation) for item in value]
    if not isinstance(value, dict):
        return value
    blanks = {"id": MASK, "url": ""} if {"id", "url", "mediaType"} <= value.keys() else {}
    return {key: without_credentials(item, conversation) for key, item in value.items()} | blanks
