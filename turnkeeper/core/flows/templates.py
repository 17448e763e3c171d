"""Wording with `{{ slot }}` in it. Slot values are data, and are never rendered themselves."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import jinja2
from jinja2 import meta
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from turnkeeper.core.flows.slots import SlotValue

MAX_RENDERED_CHARS = 32_000


class TemplateError(Exception):
    pass


class _Sandbox(ImmutableSandboxedEnvironment):
    # With a visitor's number as an operand, these two could use up a worker's memory.
    intercepted_binops = frozenset({"*", "**"})

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator == "**" or not all(isinstance(side, int | float) for side in (left, right)):
            raise TemplateError("it may only multiply numbers, and may not raise to a power")
        return left * right


_SANDBOX = _Sandbox()
_compile = lru_cache(maxsize=4096)(_SANDBOX.from_string)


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
