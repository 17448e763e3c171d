"""One or more of a list."""

from itertools import chain
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from turnkeeper.base.records import Name
from turnkeeper.flows import options
from turnkeeper.flows.computing import expressions
from turnkeeper.flows.computing.errors import TemplateError
from turnkeeper.flows.computing.scope import Scope
from turnkeeper.flows.computing.written import ShownRecord, ShownText
from turnkeeper.flows.fields import Expression, SlotValue
from turnkeeper.flows.form_hints import goes_with, instead_of
from turnkeeper.flows.options import Offered, Option
from turnkeeper.flows.slots.base import Slot
from turnkeeper.languages import language
from turnkeeper.languages.locales import Localized, pick


class ChoiceSlot(Slot):
    type: Literal["choice"]
    choices: tuple[Name, ...] = Field(
        (), max_length=200, json_schema_extra=instead_of("choices_from")
    )
    choices_from: Expression | None = Field(None, json_schema_extra=instead_of("choices"))
    """Gives the list while the flow runs, such as from a tool's result."""
    option: Option | None = Field(None, json_schema_extra=goes_with("choices_from"))
    """For a list of records. The slot then holds the record that was chosen."""
    show: Literal["buttons", "cards"] | None = None
    """By default, cards if the options have pictures or descriptions."""
    multiple: bool = False
    synonyms: dict[Name, tuple[Name, ...]] = Field({}, max_length=200)
    display: dict[Name, Localized] = Field({}, max_length=200)
    """What a choice is called, where that differs from what is stored."""

    @model_validator(mode="after")
    def _check_choices(self) -> Self:
        if bool(self.choices) == bool(self.choices_from):
            raise ValueError("needs either choices or choices_from. Give it one of them")
        if self.option and not self.choices_from:
            raise ValueError("has an option but no choices_from. Give it the list of records")
        if len({choice.casefold() for choice in self.choices}) < len(self.choices):
            raise ValueError("lists a choice twice. Remove one")
        if self.choices and (unknown := {*self.synonyms, *self.display} - {*self.choices}):
            raise ValueError(f"describes {min(unknown)!r}, which is not a choice. Correct it")
        return self

    def accepts(self, value: object) -> bool:
        if not self.multiple:
            return value in self.choices
        if not isinstance(value, list) or not all(item in self.choices for item in value):
            return False
        return 0 < len(value) == len(set(value))

    def example(self) -> SlotValue:
        first: SlotValue = {} if self.option else next(iter(self.choices), "1")
        return [first] if self.multiple else first

    def expects(self, locale: str | None = None) -> str:
        shown = (pick(self.display.get(choice, {"*": choice}), locale) for choice in self.choices)
        opening = language.expected("choices" if self.multiple else "choice", locale)
        return opening + ", ".join(shown)

    def expressions(self) -> dict[str, str]:
        return {"choices_from": self.choices_from} if self.choices_from else {}

    def value_schema(self) -> dict[str, Any]:
        if not self.choices:
            return super().value_schema()
        one = {"enum": list(self.choices)}
        return {"type": "array", "items": one} if self.multiple else one

    def reads(self) -> set[str]:
        listed = expressions.names_in(self.choices_from) if self.choices_from else set()
        return listed | (self.option.reads() if self.option else set())

    def resolved(self, scope: Scope) -> "ChoiceSlot":
        if not self.choices_from:
            return self
        found = options.offered(self.choices_from, self.option, scope)
        offered, problem = ((), found) if isinstance(found, str) else (found, "")
        labels = tuple(one.label for one in offered)
        listed = {"choices": labels, "offered": offered, "problem": problem, "scope": scope}
        fields: dict[str, Any] = dict(self) | listed
        return ListedChoice.model_construct(**fields)

    @property
    def is_hidden(self) -> bool:
        """A record may hold more than its label shows."""
        return self.private or self.option is not None

    def for_wording(self, value: SlotValue, locale: str | None) -> object:
        if isinstance(value, list):
            return [self.for_wording(item, locale) for item in value]
        if isinstance(value, str):
            return ShownText(value, pick(self.display.get(value, {"*": value}), locale))
        return value


class ListedChoice(ChoiceSlot):
    """One whose list has been worked out. Readers see labels, and the slot stores their items."""

    offered: tuple[Any, ...] = Field(exclude=True)
    problem: str = Field(exclude=True)
    scope: Any = Field(exclude=True)

    def accepts(self, value: object) -> bool:
        return self._chosen(value) is not None

    def as_stored(self, value: SlotValue) -> SlotValue:
        """The list's own record, whatever else a caller may have put into theirs."""
        chosen = self._chosen(value)
        return self._one_or_all([one.item for one in chosen]) if chosen else value

    def as_read(self, value: SlotValue) -> SlotValue:
        chosen = self._chosen(value)
        return self._one_or_all([one.label for one in chosen]) if chosen else None

    def for_wording(self, value: SlotValue, locale: str | None) -> object:
        if not self.option:
            return super().for_wording(value, locale)
        if self.multiple and isinstance(value, list):
            return [self._labelled(self.option, item) for item in value]
        return self._labelled(self.option, value)

    def _labelled(self, option: Option, item: SlotValue) -> object:
        # A guess is a label already.
        if item is None or item in self.choices:
            return item
        try:
            label = option.label_of(item, self.scope)
        except TemplateError:
            return item
        if isinstance(item, dict):
            return ShownRecord(item, label)
        return ShownText(item, label) if isinstance(item, str) else item

    def _one_or_all(self, values: list[SlotValue]) -> SlotValue:
        return values if self.multiple else values[0]

    def _chosen(self, value: object) -> list[Offered] | None:
        values = value if self.multiple else [value]
        if not values or not isinstance(values, list):
            return None
        left, chosen = list(self.offered), []
        for item in values:
            key = self.option.key_of(item, self.scope) if self.option else item
            same = (o for o in left if o.item == item), (o for o in left if o.key == key)
            found = next(chain(*same, (o for o in left if o.label == item)), None)
            if found is None:
                return None
            left.remove(found)
            chosen.append(found)
        return chosen
