"""Wording with `{{ slot }}` in it. Slot values are data, and are never rendered themselves."""

import re
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

import jinja2
from jinja2 import meta
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from turnkeeper.flows.computing import amounts, functions
from turnkeeper.flows.computing.errors import TemplateError
from turnkeeper.flows.computing.scope import BUILT_IN, Scope
from turnkeeper.flows.computing.written import as_written

Escape = Callable[[str], str]

MAX_RENDERED_CHARS = 32_000
_TAG = re.compile(r"\{[{%](.*?)(?:[}%]\}|\Z)", re.DOTALL)
# No template can spell these.
_SCOPE, _WRITE = "the scope", "the writer"


class _Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({*amounts.OPERATORS, "**"})

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if operator != "**" and amounts.is_number(left) and amounts.is_number(right):
            return amounts.calculate(operator, left, right)
        # With a visitor's number as an operand, these two could use up a worker's memory.
        if operator in ("*", "**"):
            raise TemplateError("it may only multiply numbers, and may not raise to a power")
        # Python subtracts two moments in one zone by their clocks, which may have changed between.
        sides = (
            side.astimezone(UTC) if isinstance(side, datetime) else side for side in (left, right)
        )
        return amounts.OPERATORS[operator](*sides)

    def getattr(self, obj: Any, attribute: str) -> Any:
        """`cart.items` is the cart's data, and not a method of `dict`."""
        if isinstance(obj, dict) and attribute in obj:
            return obj[attribute]
        return super().getattr(obj, attribute)


@jinja2.pass_context
def _insert(context: Context, value: object) -> str:
    return str(context[_WRITE](value))


def _as_filter(function: functions.Function) -> functions.Function:
    @jinja2.pass_context
    def apply(context: Context, value: Any, *arguments: Any, **options: Any) -> Any:
        # An empty slot renders as nothing, whatever would have been done with it.
        if value is None or isinstance(value, jinja2.Undefined):
            return None
        value = list(value) if isinstance(value, Iterator) else value
        return function(context[_SCOPE], value, *arguments, **options)

    return apply


_SANDBOX = _Sandbox(finalize=_insert)
_SANDBOX.filters |= {name: _as_filter(function) for name, function in functions.SHARED.items()}
_compile = lru_cache(maxsize=4096)(_SANDBOX.from_string)


def words_in(sources: Iterable[str]) -> set[str]:
    """Every word inside braces: a superset of `names_in`, and cheap enough for workflow code."""
    return set(re.findall(r"\w+", " ".join(tags_in(sources))))


def tags_in(sources: Iterable[str]) -> list[str]:
    """What stands in each pair of braces. An open one runs to the end, which keeps this linear."""
    return [tag.strip() for source in sources for tag in _TAG.findall(source)]


def names_in(source: str) -> set[str]:
    """The slots that a template reads, and `now` and `visitor`."""
    try:
        return meta.find_undeclared_variables(_SANDBOX.parse(source))
    except jinja2.TemplateSyntaxError as error:
        raise TemplateError(str(error.message).rstrip(".")) from error
    except RecursionError as error:
        raise TemplateError("it is nested too deeply") from error


def render(
    source: str,
    scope: Scope,
    escape: Escape = str,
    most: int = MAX_RENDERED_CHARS,
    write: Callable[[Any], str] | None = None,
) -> str:
    """A slot with no value renders as nothing. `escape` is applied to all that is inserted.

    `write` takes its place for text that no person reads, and gets each value as it is.
    """
    write = write or (lambda value: escape(as_written(value, scope)))
    built_in = {name: scope.get(name) for name in BUILT_IN - {*scope.declared}}
    text = ""
    try:
        variables = {**scope.values, **built_in, _SCOPE: scope, _WRITE: write}
        for piece in _compile(source).generate(variables):
            text += piece
            if len(text) > most:
                raise TemplateError(f"it gives more than {most:,} characters")
    # Filters and operators can raise anything.
    except Exception as error:
        raise TemplateError(str(error).rstrip(".")) from error
    return text


def for_markdown(text: str) -> str:
    """On one line, with nothing left that could begin a style, a block or a link."""
    marks = r"[\\`*_\[\]()<>#|~&@$]|^[-+=]|(?<=\d)\.(?=\s|$)|:(?=//)|(?<=www)\."
    return re.sub(marks, r"\\\g<0>", " ".join(text.split()), flags=re.IGNORECASE)
