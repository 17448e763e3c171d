"""Conditions and computed values, written in the Common Expression Language."""

import logging
import re
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta, timezone
from functools import lru_cache, partial
from typing import Any

import cel
from lark import LarkError

from turnkeeper.base.json_values import check_json
from turnkeeper.flows.computing import arithmetic, functions
from turnkeeper.flows.computing.errors import ExpressionError
from turnkeeper.flows.computing.scope import Scope

# For all of a conversation's slots together. They travel in workflow payloads, which have a limit.
MAX_SLOTS_BYTES = 128_000

_FUNCTIONS = functions.SHARED | functions.CEL_ONLY
# The library says that these do not exist when they are used on a value of another type.
_METHODS = ("contains", "startsWith", "endsWith", "matches")
_CEL_FUNCTIONS = (
    *("size", "int", "uint", "double", "string", "bytes", "bool", "dyn", "type", "timestamp"),
    *("duration", "of", "ofNonZeroValue", "none", "value", "hasValue", "or", "orValue"),
)

# It logs each error that a function raises, even one that `||` then makes harmless.
logging.getLogger("cel").setLevel(logging.CRITICAL)


@lru_cache(maxsize=4096)
def _compile(source: str) -> cel.Program:
    try:
        cel.compile(source)
        return cel.compile(arithmetic.rewritten(source))
    except (ValueError, LarkError) as error:
        column = re.search(r"<input>:\d+:(\d+)", str(error))
        place = f" near character {column[1]}" if column else ""
        raise ExpressionError(f"it is not valid CEL{place}", certain=True) from error


def names_in(source: str) -> set[str]:
    """The slots that an expression reads, and `now` and `visitor`."""
    bound_by_macros = re.findall(r"\.(?:all|exists|exists_one|map|filter)\(\s*(\w+)\s*,", source)
    return set(_compile(source).variables()) - set(bound_by_macros)


def require_functions(source: str) -> None:
    """Without running it, which takes values that `check` may not have."""
    for name in _compile(source).functions():
        is_known = name in {*_FUNCTIONS, *arithmetic.REWRITTEN_CALLS, *_METHODS, *_CEL_FUNCTIONS}
        if name.isidentifier() and not (is_known or name.startswith("get")):
            raise ExpressionError(f"there is no function {name!r}", certain=True)


def evaluate(source: str, scope: Scope) -> Any:
    """A slot with no value is `null`."""
    program, raised = _compile(source), list[Exception]()
    values = {name: _for_cel(scope.get(name)) for name in names_in(source)}
    known = {
        name: partial(_FUNCTIONS[name], scope) for name in {*program.functions()} & {*_FUNCTIONS}
    }
    noting = {name: _noting(f, raised) for name, f in (known | arithmetic.REWRITTEN_CALLS).items()}
    try:
        return program.execute(cel.Context(values, noting))
    # The library raises half a dozen built-in types, whose messages may quote slot values.
    except Exception as error:
        cause = raised[-1] if raised and "function call failed" in str(error) else error
        raise _explained(
            cause, [name for name in sorted(values) if values[name] is None]
        ) from error


def evaluate_all(sources: Mapping[str, str], scope: Scope) -> dict[str, Any]:
    """As JSON: a moment becomes ISO text, and a duration a number of seconds."""
    values = {name: _as_json(evaluate(source, scope), scope) for name, source in sources.items()}
    try:
        check_json(values, max_bytes=MAX_SLOTS_BYTES, max_depth=12, as_sent=True)
    except ValueError as error:
        raise ExpressionError(f"what it would send {error}") from error
    return dict(sorted(values.items()))


def value_of(source: str, scope: Scope) -> Any:
    return evaluate_all({"value": source}, scope)["value"]


def holds(source: str, scope: Scope) -> bool:
    return as_boolean(evaluate(source, scope))


def as_boolean(value: object) -> bool:
    if not isinstance(value, bool):
        raise ExpressionError("it gives neither true nor false", certain=True)
    return value


def _noting(function: Callable[..., Any], raised: list[Exception]) -> Callable[..., Any]:
    """The library keeps only the text of what a function raises."""

    def call(*arguments: Any) -> Any:
        try:
            return _for_cel(function(*arguments))
        except Exception as error:
            raised.append(error)
            raise

    return call


def _for_cel(value: Any) -> Any:
    """It takes a moment only with a fixed offset."""
    if isinstance(value, datetime):
        return value.astimezone(timezone(value.utcoffset() or timedelta()))
    return value


def _explained(error: Exception, unset: list[str]) -> ExpressionError:
    unknown = re.match(r"Undefined variable or function: '(\w+)'", str(error))
    if unknown and unknown[1] not in _METHODS and not unknown[1].startswith("get"):
        return ExpressionError(f"there is no function {unknown[1]!r}", certain=True)
    if unset and not (isinstance(error, ExpressionError) and error.certain):
        return ExpressionError(f"{unset[0]} has no value")
    if isinstance(error, ExpressionError):
        return error
    if unknown:
        return ExpressionError(f"its value has no function {unknown[1]!r}", certain=True)
    if isinstance(error, TypeError):
        return ExpressionError("its operands do not go together", certain=True)
    if isinstance(error, KeyError | IndexError):
        return ExpressionError("it asks for a field or an item that is not there")
    return ExpressionError(f"it cannot be worked out ({type(error).__name__})")


def _as_json(value: Any, scope: Scope) -> Any:
    match value:
        case dict():
            # CEL's maps come out in a different order in each process, which a replay must not see.
            return {key: _as_json(value[key], scope) for key in sorted(value, key=str)}
        case list():
            return [_as_json(item, scope) for item in value]
        case datetime():
            return value.astimezone(scope.zone).isoformat()
        case timedelta():
            return value.total_seconds()
    return value
