"""Tying an activity's implementation to the reference that workflows call it by."""

from collections.abc import Callable, Coroutine
from typing import Any

from temporalio import activity

from turnkeeper.base.activity_refs import ActivityRef, Argument, Result

Method = Callable[[Any, Argument], Coroutine[Any, Any, Result]]


_implementations: list[object] = []


def implements(
    ref: ActivityRef[Argument, Result],
) -> Callable[[Method[Argument, Result]], Method[Argument, Result]]:
    def register(method: Method[Argument, Result]) -> Method[Argument, Result]:
        _implementations.append(method)
        return activity.defn(name=ref.name)(method)

    return register


def activities_of(*groups: object) -> list[Callable[..., Any]]:
    """Every method that `implements` an activity, bound to its object."""
    return [
        getattr(group, name)
        for group in groups
        for name, method in vars(type(group)).items()
        if method in _implementations
    ]
