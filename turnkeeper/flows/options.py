"""Choices that are worked out while a flow runs, from a list of texts or of records."""

import json
from collections import Counter
from functools import lru_cache
from typing import Any, NamedTuple

from turnkeeper.base.records import Authored
from turnkeeper.flows.computing import expressions, templates
from turnkeeper.flows.computing.errors import ExpressionError, TemplateError
from turnkeeper.flows.computing.scope import Scope
from turnkeeper.flows.fields import Expression
from turnkeeper.flows.form_hints import begins_with
from turnkeeper.languages.locales import Localized, pick

MAX_OPTIONS = 200
_LONGEST_LABEL = 190


class Option(Authored):
    """How each record is offered. `item` is the record."""

    model_config = begins_with("label", "key")

    key: Expression = "item"
    """What tells it from the others, even after the list has been loaded again."""
    label: Localized
    """Like `{{ item.name }}`."""
    description: Localized | None = None
    image: Expression | None = None
    """The address of a picture."""

    def expressions(self) -> dict[str, str]:
        return {"key": self.key} | ({"image": self.image} if self.image else {})

    def texts(self) -> dict[str, dict[str, str]]:
        return {"label": self.label} | (
            {"description": self.description} if self.description else {}
        )

    def reads(self) -> set[str]:
        in_texts = templates.words_in(s for text in self.texts().values() for s in text.values())
        return in_texts.union(*map(expressions.names_in, self.expressions().values())) - {"item"}

    def key_of(self, item: Any, scope: Scope) -> str | None:
        try:
            return json.dumps(expressions.value_of(self.key, scope.plus({"item": item})))
        except ExpressionError:
            return None

    def label_of(self, item: Any, scope: Scope) -> str:
        text = templates.render(pick(self.label, scope.locale), scope.plus({"item": item}))
        return " ".join(text.split())[:_LONGEST_LABEL]


class Offered(NamedTuple):
    label: str
    """It is no other option's label or item, so a button's text says which one was meant."""
    key: str | None
    item: Any


class _Asked(tuple[Any, ...]):
    """Arguments that are equal if what the result depends on is."""

    depends_on: str

    def __hash__(self) -> int:
        return hash(self.depends_on)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Asked) and self.depends_on == other.depends_on


def offered(source: str, option: Option | None, scope: Scope) -> tuple[Offered, ...] | str:
    """A text says why the list could not be worked out."""
    names = sorted(expressions.names_in(source) | (option.reads() if option else set()))
    asked = _Asked((source, option, scope))
    given = [scope.get(name) for name in names], scope.locale, scope.timezone, scope.hours
    # One step asks for the same list a dozen times. Functions may read the clock.
    asked.depends_on = repr((source, option, given, scope.now))
    return _offered(asked)


@lru_cache(maxsize=64)
def _offered(asked: _Asked) -> tuple[Offered, ...] | str:
    source, option, scope = asked
    try:
        items = expressions.value_of(source, scope)
        if not isinstance(items, list | None):
            return "its choices are not a list"
        found = [_one(item, option, scope) for item in (items or ())[:MAX_OPTIONS]]
    except (ExpressionError, TemplateError) as error:
        return f"its choices cannot be worked out: {error}"
    return _told_apart([one for one in found if one.label.strip()])


def _one(item: Any, option: Option | None, scope: Scope) -> Offered:
    if option:
        key = json.dumps(expressions.value_of(option.key, scope.plus({"item": item})))
        return Offered(option.label_of(item, scope), key, item)
    if isinstance(item, dict | list | None):
        raise ExpressionError("a list of records needs 'option', to say how each is shown")
    return Offered(str(item), str(item), str(item))


def _told_apart(found: list[Offered]) -> tuple[Offered, ...]:
    uses = Counter(one.label.casefold() for one in found)
    texts = {one.item for one in found if isinstance(one.item, str)}
    taken, distinct = {*uses, *map(str.casefold, texts)}, []
    for one in found:
        label = one.label
        if uses[label.casefold()] > 1 or (label in texts and label != one.item):
            numbered = (f"{label} ({n})" for n in range(1, 2 * MAX_OPTIONS + 1))
            label = next(text for text in numbered if text.casefold() not in taken)
            taken.add(label.casefold())
        distinct.append(one._replace(label=label))
    return tuple(distinct)
