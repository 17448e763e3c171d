"""The Python tool interface."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, overload

from turnkeeper.core.base import Record

Function = TypeVar("Function", bound=Callable[..., Any])

_MARK = "__turnkeeper_tool__"
CONTEXT_PARAMETER = "context"


@dataclass(frozen=True, kw_only=True)
class ToolContext:
    """Given to a tool that has a parameter named `context`."""

    conversation_id: str
    idempotency_key: str
    """The same for every attempt at one call. Pass it on to the service that the tool calls."""


class ToolSignature(Record):
    """What a flow's use of a tool is checked against."""

    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    safe_to_repeat: bool = False


@dataclass(frozen=True)
class Tool:
    name: str
    function: Callable[..., Any]
    timeout: float
    signature: ToolSignature
    takes_context: bool


@overload
def tool(function: Function, /) -> Function: ...
@overload
def tool(
    *, name: str | None = None, safe_to_repeat: bool = False, timeout: float = 30
) -> Callable[[Function], Function]: ...
def tool(
    function: Function | None = None,
    /,
    *,
    name: str | None = None,
    safe_to_repeat: bool = False,
    timeout: float = 30,
) -> Function | Callable[[Function], Function]:
    """Let flows call a function, plain or async, in a project's `tools/` folder.

    Arguments are checked against its annotations, and it should return something JSON can hold.
    It runs at most once for each call, unless `safe_to_repeat`. It is returned unchanged, so
    other code and tests can still call it.
    """
    if not 0 < timeout <= 3600:
        raise ValueError("A tool's timeout must be above 0 and at most 3600 seconds")

    def mark(function: Function) -> Function:
        parameters = dict(inspect.signature(function).parameters)
        takes_context = parameters.pop(CONTEXT_PARAMETER, None) is not None
        if any(
            p.kind not in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY) for p in parameters.values()
        ):
            raise TypeError(f"Every parameter of the tool {function.__name__} needs its own name")
        signature = ToolSignature(
            required=tuple(p.name for p in parameters.values() if p.default is p.empty),
            optional=tuple(p.name for p in parameters.values() if p.default is not p.empty),
            safe_to_repeat=safe_to_repeat,
        )
        described = Tool(name or function.__name__, function, timeout, signature, takes_context)
        setattr(function, _MARK, described)
        return function

    return mark(function) if function else mark


def as_tool(candidate: object) -> Tool | None:
    found = getattr(candidate, _MARK, None) if inspect.isfunction(candidate) else None
    return found if isinstance(found, Tool) else None
