"""The Python tool interface."""

import inspect
import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar, overload

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PydanticUserError,
    create_model,
)

from turnkeeper.base.records import Record

Function = TypeVar("Function", bound=Callable[..., Any])

_MARK = "__turnkeeper_tool__"
CONTEXT_PARAMETER = "context"
# What every provider accepts.
NAME_PATTERN = r"[A-Za-z_][A-Za-z0-9_-]{0,63}"


@dataclass(frozen=True, kw_only=True)
class ToolContext:
    """Given to a tool that has a parameter named `context`."""

    conversation_id: str
    idempotency_key: str
    """The same for every attempt at one call. Pass it on to the service that the tool calls."""
    locale: str | None = None
    timezone: str = "UTC"


class ToolSignature(Record):
    """What is known of a tool without its code."""

    required: tuple[str, ...] = ()
    optional: tuple[str, ...] = ()
    safe_to_repeat: bool = False
    needs_approval: bool = False
    description: str = ""
    parameters: str = "{}"
    """A JSON Schema, as text."""


@dataclass(frozen=True)
class Tool:
    name: str
    function: Callable[..., Any]
    timeout: float
    safe_to_repeat: bool
    needs_approval: bool

    @cached_property
    def takes_context(self) -> bool:
        return CONTEXT_PARAMETER in inspect.signature(self.function).parameters

    @cached_property
    def arguments(self) -> type[BaseModel]:
        """Built late, since an annotation may name a class further down the tool's file."""
        parameters = inspect.signature(self.function, eval_str=True).parameters
        # Aliases, because a parameter may be called `json` or `schema`, as a field may not.
        fields: dict[str, Any] = {
            f"argument_{name}": (
                Any if p.annotation is p.empty else p.annotation,
                Field(... if p.default is p.empty else p.default, alias=name, title=name),
            )
            for name, p in parameters.items()
            if name != CONTEXT_PARAMETER
        }
        try:
            return create_model(self.name, __config__=ConfigDict(extra="forbid"), **fields)
        except PydanticUserError as error:
            raise TypeError(f"A parameter of {self.name} has a type that JSON lacks") from error

    @cached_property
    def signature(self) -> ToolSignature:
        fields = self.arguments.model_fields.values()
        return ToolSignature(
            required=tuple(str(field.alias) for field in fields if field.is_required()),
            optional=tuple(str(field.alias) for field in fields if not field.is_required()),
            safe_to_repeat=self.safe_to_repeat,
            needs_approval=self.needs_approval,
            description=inspect.getdoc(self.function) or "",
            parameters=json.dumps(self.arguments.model_json_schema()),
        )


@overload
def tool(function: Function, /) -> Function: ...
@overload
def tool(
    *,
    name: str | None = None,
    safe_to_repeat: bool = False,
    needs_approval: bool = False,
    timeout: float = 30,
) -> Callable[[Function], Function]: ...
def tool(
    function: Function | None = None,
    /,
    *,
    name: str | None = None,
    safe_to_repeat: bool = False,
    needs_approval: bool = False,
    timeout: float = 30,
) -> Function | Callable[[Function], Function]:
    """Let agents and flows call a function, plain or async, in a project's `tools/` folder.

    A model is shown its docstring and annotations, and arguments are checked against those. It
    should return something JSON can hold. It runs at most once for each call, unless
    `safe_to_repeat`. It is returned unchanged, so other code and tests can still call it.
    """
    if not 0 < timeout <= 3600:
        raise ValueError("A tool's timeout must be above 0 and at most 3600 seconds")

    def mark(function: Function) -> Function:
        called = name or function.__name__
        if not re.fullmatch(NAME_PATTERN, called):
            raise ValueError(f"Name the tool {called!r} with up to 64 of A-Z, a-z, 0-9, _ and -")
        parameters = inspect.signature(function).parameters.values()
        if any(p.kind not in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY) for p in parameters):
            raise TypeError(f"Every parameter of the tool {called} needs its own name")
        setattr(function, _MARK, Tool(called, function, timeout, safe_to_repeat, needs_approval))
        return function

    return mark(function) if function else mark


def as_tool(candidate: object) -> Tool | None:
    found = getattr(candidate, _MARK, None) if inspect.isfunction(candidate) else None
    return found if isinstance(found, Tool) else None
