"""Mistakes in one expression or one template."""

import re
from collections.abc import Callable, Iterable, Iterator, Set
from typing import Any

from turnkeeper.base.problems import Finding, Location, choose_from
from turnkeeper.flows.computing import expressions, templates
from turnkeeper.flows.computing.errors import ExpressionError, TemplateError
from turnkeeper.flows.computing.scope import BUILT_IN, Scope, Visitor
from turnkeeper.flows.definition import Flow
from turnkeeper.flows.fields import Keys, SlotValue
from turnkeeper.flows.slots.choice import ChoiceSlot

_CEL_REMEDY = "Write it like: seats >= 50 && plan == 'Team'. Text needs its own quotes."
_TEXT = r"""(?:'[^'\\]*'|"[^"\\]*")"""
_VISITOR_FIELDS = (*Visitor.model_fields, "timezone")
# These never reach a visitor.
_FOR_OTHERS = ("request", "path")


def located(at: Location, keys: Keys) -> Location:
    """A list's places are numbers in the file."""
    is_listed = (before in ("cards", "links") for before in ("", *keys))
    return (
        *at,
        *(
            int(k) if listed and k.isdigit() else k
            for k, listed in zip(keys, is_listed, strict=False)
        ),
    )


def check_slots_exist(flow: Flow, at: Location, names: Set[str]) -> Iterator[Finding]:
    for name in sorted(names - set(flow.slots)):
        remedy = choose_from(name, flow.slots) if flow.slots else "Declare it under 'slots'."
        if at[-1] in ("value", "key") or at[-2] in ("args", "body", "query", "headers", "with"):
            remedy += f""" For the text itself, write "'{name}'"."""
        yield Finding(at, f"{name!r} is not a slot of this flow.", remedy)


def check_texts(
    flow: Flow, at: Location, texts: dict[str, str], extra: Set[str]
) -> Iterator[Finding]:
    for locale, source in texts.items():
        try:
            names = templates.names_in(source) - extra
        except TemplateError as error:
            remedy = "Insert a slot like {{ email }}."
            yield Finding((*at, locale), f"The template is broken: {error}.", remedy)
            continue
        yield from check_slots_exist(flow, (*at, locale), names - BUILT_IN)
        yield from _check_spellings(flow, (*at, locale), " ; ".join(templates.tags_in([source])))
        for name in sorted(names & set(flow.slots)):
            if flow.slots[name].private and at[-1] not in _FOR_OTHERS:
                cause = f"This would show visitors the private slot {name!r}."
                yield Finding(at, cause, "Leave it out, or remove 'private' from the slot.")


def check_expression(
    flow: Flow,
    at: Location,
    source: str,
    check_value: Callable[[Any], Iterable[Finding]] | None = None,
    extra: Set[str] = frozenset(),
    value: SlotValue = None,
) -> Iterator[Finding]:
    """Tries it on made-up values, ignoring errors that other values might not cause."""
    examples = {name: slot.example() for name, slot in flow.slots.items()}
    examples |= {"value": value} if "value" in extra else {}
    scope = Scope(examples, examples, visitor=Visitor(id="1", locale="en"), hours=flow.hours)
    try:
        names = expressions.names_in(source)
        if mistakes := list(check_slots_exist(flow, at, names - BUILT_IN - extra)):
            yield from mistakes
            return
        yield from _check_spellings(flow, at, source)
        expressions.require_functions(source)
        # Nobody can say what JSON or a record will hold.
        if not any(examples.get(name, {}) in ({}, [{}]) for name in names - BUILT_IN):
            result = expressions.value_of(source, scope)
            yield from check_value(result) if check_value else ()
    except ExpressionError as error:
        if error.certain:
            cause = f"The expression has a type error or is broken: {error}."
            yield Finding(at, cause, _CEL_REMEDY)


def _check_spellings(flow: Flow, at: Location, source: str) -> Iterator[Finding]:
    """What would run, and quietly never match."""
    for name, slot in flow.slots.items():
        if isinstance(slot, ChoiceSlot) and slot.choices and name in source:
            for text in _compared_with(name, source, multiple=slot.multiple):
                if text and text not in slot.choices:
                    remedy = choose_from(text, slot.choices)
                    yield Finding(at, f"{name} can never be {text!r}.", remedy, warning=True)
    fields = re.findall(r"(?<![\w.])visitor\.(\w+)", re.sub(_TEXT, "", source))
    for field in () if "visitor" in flow.slots else fields:
        if field not in _VISITOR_FIELDS:
            yield Finding(at, f"'visitor' has no {field!r}.", choose_from(field, _VISITOR_FIELDS))
    for hours in re.findall(
        rf"(?:is|next)_open\(\s*({_TEXT})|({_TEXT})\s*\|\s*(?:is|next)_open", source
    ):
        if (name := "".join(hours)[1:-1]) not in flow.hours:
            remedy = choose_from(name, flow.hours) if flow.hours else "Declare it under 'hours'."
            yield Finding(at, f"The flow has no opening hours named {name!r}.", remedy)


def _compared_with(name: str, source: str, *, multiple: bool) -> list[str]:
    slot = rf"(?<![\w.]){name}(?![\w.(\[])"
    one = rf"{slot}\s*[!=]=\s*{_TEXT}|{_TEXT}\s*[!=]=\s*{slot}|{slot}\s+(?:not\s+)?in\s*\[[^\]]*\]"
    comparisons = re.findall(rf"{_TEXT}\s+(?:not\s+)?in\s+{slot}" if multiple else one, source)
    return [text[1:-1] for found in comparisons for text in re.findall(_TEXT, found)]
