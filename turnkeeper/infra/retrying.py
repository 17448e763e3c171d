"""Calling something again after a failure that passes. In workflows, Temporal does that."""

from collections.abc import Callable
from typing import Any, TypeVar

import tenacity

Function = TypeVar("Function", bound=Callable[..., Any])


def retrying(
    *errors: type[BaseException],
    pause: float = 0,
    attempts: int | None = None,
    seconds: float | None = None,
) -> Callable[[Function], Function]:
    """A decorator. Past `attempts` or `seconds` the last error is raised; with neither, never."""
    limits: list[tenacity.stop.stop_base] = []
    if attempts is not None:
        limits.append(tenacity.stop_after_attempt(attempts))
    if seconds is not None:
        limits.append(tenacity.stop_after_delay(seconds))
    decorator: Callable[[Any], Any] = tenacity.retry(
        retry=tenacity.retry_if_exception_type(errors),
        wait=tenacity.wait_fixed(pause),
        stop=tenacity.stop_any(*limits),
        reraise=True,
    )
    return decorator
