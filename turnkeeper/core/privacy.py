"""Slots whose names begin with `pii_` are masked wherever values leave a conversation."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import JsonValue

from turnkeeper.core.conversation import Transition
from turnkeeper.core.messages import Message

MASK = "[masked]"


def is_personal(slot: str) -> bool:
    return slot.lower().startswith("pii_")


def masked_value(slot: str, value: JsonValue) -> JsonValue:
    return MASK if is_personal(slot) and value is not None else value


def masked(slots: Mapping[str, JsonValue]) -> dict[str, JsonValue]:
    return {name: masked_value(name, value) for name, value in slots.items()}


def scrub(text: str, slots: Mapping[str, JsonValue]) -> str:
    """For a log line that may quote slot values, such as a tool's error."""
    values = [str(value) for name, value in slots.items() if is_personal(name) and value]
    for value in sorted(values, key=len, reverse=True):
        text = text.replace(value, MASK)
    return text


class Masker:
    """For a whole conversation, by every value that its personal slots ever held."""

    def __init__(
        self,
        transitions: Iterable[Transition],
        starting: Mapping[str, JsonValue] | None = None,
        *,
        off: bool = False,
    ) -> None:
        self._off = off
        self._values = {name: value for name, value in (starting or {}).items() if not off}
        self._given: dict[int | None, list[JsonValue]] = {}
        for transition in () if off else transitions:
            for value in _personal_guesses(transition):
                self._values[f"pii_{len(self._values)}"] = value
                self._given.setdefault(transition.turn, []).append(value)
            for write in (w for w in transition.writes if is_personal(w.slot) and w.new):
                self._values[f"pii_{len(self._values)}"] = write.new
                if write.origin in ("node", "extract"):
                    self._given.setdefault(transition.turn, []).append(write.new)

    def text(self, text: str) -> str:
        return scrub(text, self._values)

    def slot(self, name: str, value: JsonValue) -> JsonValue:
        return value if self._off else self.json(masked_value(name, value))

    def json(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.json(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.json(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def message(self, message: Message) -> str:
        """A reply that gave a value in another form, as phone numbers are given, goes whole."""
        given = self._given.get(message.turn, []) if message.role == "user" else []
        if message.guess and is_personal(message.guess.slot) and not self._off:
            given = [message.guess.value]
        return (
            MASK
            if any(str(value) not in message.content for value in given)
            else self.text(message.gist)
        )


def _personal_guesses(transition: Transition) -> list[JsonValue]:
    """One that the visitor refuses is never written to its slot, and is theirs all the same."""
    guesses = (
        guess
        for run in transition.state.flows.runs
        for guess in (*run.later_guesses.items(), (run.guessed or "", run.guess))
    )
    return [value for slot, value in guesses if is_personal(slot) and not isinstance(value, bool)]
