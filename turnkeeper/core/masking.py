"""Keeping a conversation's personal values out of what staff and providers read."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from pydantic import JsonValue

from turnkeeper.core.files import Reading
from turnkeeper.core.flows import templates
from turnkeeper.core.flows.slots import ChoiceSlot, NameSlot
from turnkeeper.core.messages import Message, ToolCall
from turnkeeper.core.privacy import MASK, Personal, is_pii

# Shorter parts of a value turn up in any text.
_SHORTEST_PART = 3
# A long number is the same with other punctuation, and a phone's without its country's code.
_FEWEST_DIGITS = 7
_BETWEEN_DIGITS = r"[\s()./-]{0,3}"
_PLACEHOLDER = re.compile(r"\[(\w{1,64})\]")
_BEGUN_PLACEHOLDER = re.compile(r"\[\w{0,64}\Z")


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
        pattern, slots = self._finder
        if not slots:
            return text
        return pattern.sub(lambda found: self.mask_of(slots[(found.lastindex or 1) - 1]), text)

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
        slot = self.personal.reworded.get(message.spoken_at) if message.spoken_at else None
        return slot if slot and message.verbatim and self.hides(slot) else None

    def _has(self, message: Message, slot: str, value: JsonValue) -> bool:
        if isinstance(value, dict) and any(file.id == value.get("id") for file in message.files):
            return True
        is_plain = isinstance(value, str | int | float) and not isinstance(value, bool)
        is_choice = isinstance(self.personal.slots.get(slot), ChoiceSlot)
        pattern = _pattern_of(as_text(value)) if is_plain and not is_choice else None
        return bool(pattern and re.search(pattern, message.content, re.IGNORECASE))

    def _call(self, call: ToolCall) -> ToolCall:
        given = json.loads(call.arguments)
        shown = self.json(given)
        return call if shown == given else call.but(arguments=json.dumps(shown, ensure_ascii=False))

    def _forms(self, name: str) -> Iterator[str]:
        slot = self.personal.slots.get(name)
        for value in self.personal.values[name]:
            if not isinstance(value, dict | list | bool):
                yield as_text(value)
            parts = (
                value.split() if isinstance(slot, NameSlot) and isinstance(value, str) else value
            )
            yield from (part for part in _leaves(parts) if len(part) >= _SHORTEST_PART)
        if isinstance(slot, ChoiceSlot):
            for choice in self._choices_to_hide(name, slot):
                yield from (choice, *slot.display.get(choice, {}).values())

    def _choices_to_hide(self, name: str, slot: ChoiceSlot) -> tuple[str, ...]:
        """All of them, or the gap in the list would show which was chosen."""
        return slot.choices

    @cached_property
    def _finder(self) -> tuple[re.Pattern[str], list[str]]:
        """One group for each slot."""
        forms = {name: {*self._forms(name)} for name in self.personal.values if self.hides(name)}
        ordered = {
            name: sorted(own, key=len, reverse=True) for name, own in forms.items() if any(own)
        }
        slots = sorted(ordered, key=lambda name: -len(ordered[name][0]))
        groups = ("|".join(map(_pattern_of, filter(None, ordered[name]))) for name in slots)
        return re.compile("|".join(f"({group})" for group in groups), re.IGNORECASE), slots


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
        held = self._restorable()
        return _PLACEHOLDER.sub(lambda m: as_text(held[m[1]]) if m[1] in held else m[0], value)

    def _restorable(self) -> Mapping[str, JsonValue]:
        """Never a private one, which a visitor could then ask the model for."""
        return {n: v for n, v in self.personal.state.flows.public_slots.items() if is_pii(n)}

    def _choices_to_hide(self, name: str, slot: ChoiceSlot) -> tuple[str, ...]:
        held = set(_leaves(self.personal.values[name]))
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


def as_text(value: JsonValue) -> str:
    return templates.render("{{ value }}", {"value": value}).strip()


def _leaves(value: object) -> Iterator[str]:
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _leaves(item)
    elif isinstance(value, str | int | float) and not isinstance(value, bool):
        yield as_text(value)


def _pattern_of(form: str) -> str:
    digits = re.sub(r"[\s()./+-]", "", form)
    if digits.isdecimal() and _FEWEST_DIGITS <= len(digits) <= 30:
        optional = min(3, len(digits) - _FEWEST_DIGITS) * form.startswith("+")
        start = "".join(f"(?:{digit}{_BETWEEN_DIGITS})?" for digit in digits[:optional])
        return rf"\+?{start}{_BETWEEN_DIGITS.join(digits[optional:])}"
    # A tool's result is JSON, in which quotes and line breaks are escaped.
    spellings = {form, json.dumps(form, ensure_ascii=False)[1:-1], json.dumps(form)[1:-1]}
    either = "|".join(map(re.escape, sorted(spellings)))
    # Only a short value needs to stand alone. A long one inside a word is still that value.
    is_short = len(form) < 2 * _SHORTEST_PART + 2 and form.isascii()
    return rf"(?<![^\W_])(?:{either})(?![^\W_])" if is_short else f"(?:{either})"
