"""How a workflow refers to an activity."""

from dataclasses import dataclass
from typing import Generic, TypeVar


class Label(str):
    """A summary for Temporal's UI. It is not encrypted, so it holds ids and never content."""

    __slots__ = ()


Argument = TypeVar("Argument")
Result = TypeVar("Result")


@dataclass(frozen=True)
class ActivityRef(Generic[Argument, Result]):
    """An activity's name and types. mypy holds its callers and its implementation to them."""

    name: str
    argument_type: type[Argument]
    result_type: type[Result]
