"""Wording with `{{ slot }}` in it. Slot values are data, and are never rendered themselves."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import jinja2
from jinja2 import meta
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from turnkeeper.flows.slots.base import SlotValue

MAX_RENDERED_CHARS = 32_000
_TAG = re.compile(r"\{[{%](.*?)(?:[}%]\}|\Z)", re.DOTALL)


class TemplateError(Exception):
    pass


class _Sandbox(ImmutableSandboxedEnvironment):
    # With a visitor's number as an operand, these two could use up a worker's memory.
    intercepted_binops = frozenset({"*", "**"})

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "**" or not all(isinstance(side, int | float) for side in (left, right)):
            raise TemplateError("it may only multiply numbers, and may not raise to a power")
        return left * right


def _as_written(value: object) -> object:
    if isinstance(value, list):
        return ", ".join(str(_as_written(item)) for item in value)
    if isinstance(value, dict) and {"name", "mediaType"} <= value.keys():
        return value["name"]
    if isinstance(value, dict) and value.keys() == {"amount", "currency"}:
        amount = value["amount"]
        cents = isinstance(amount, float) and not amount.is_integer() and round(amount, 2) == amount
        return (
            f"{f'{amount:.2f}' if cents else _as_written(amount)} {value['currency'] or ''}".strip()
        )
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return "" if value is None else value


_SANDBOX = _Sandbox(finalize=_as_written)
_compile = lru_cache(maxsize=4096)(_SANDBOX.from_string)


def words_in(sources: Iterable[str]) -> set[str]:
    """Every word inside braces: a superset of `names_in`, and cheap enough for workflow code."""
    return set(re.findall(r"\w+", " ".join(tags_in(sources))))


def tags_in(sources: Iterable[str]) -> list[str]:
    """What stands in each pair of braces. An open one runs to the end, which keeps this linear."""
    return [tag.strip() for source in sources for tag in _TAG.findall(source)]


def names_in(source: str) -> set[str]:
    """The slots that a template reads."""
    try:
        return meta.find_undeclared_variables(_SANDBOX.parse(source))
    except jinja2.TemplateSyntaxError as error:
        raise TemplateError(str(error.message).rstrip(".")) from error
    except RecursionError as error:
        raise TemplateError("it is nested too deeply") from error


def render(source: str, slots: Mapping[str, SlotValue]) -> str:
    """A slot with no value renders as nothing."""
    text = ""
    try:
        for piece in _compile(source).generate(slots):
            text += piece
            if len(text) > MAX_RENDERED_CHARS:
                raise TemplateError(f"it gives more than {MAX_RENDERED_CHARS:,} characters")
    # Filters and operators can raise anything.
    except Exception as error:
        raise TemplateError(str(error).rstrip(".")) from error
    return text
