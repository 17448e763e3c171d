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


def retrying_after(
    pause_for: Callable[[BaseException, int], float | None],
) -> Callable[[Function], Function]:
    """`pause_for` is given an error and how many came before it. With None, the error is raised."""

    def goes_on(state: tenacity.RetryCallState) -> bool:
        error = state.outcome.exception() if state.outcome else None
        seconds = pause_for(error, state.attempt_number - 1) if error else None
        state.upcoming_sleep = seconds or 0
        return seconds is not None

    decorator: Callable[[Any], Any] = tenacity.retry(
        retry=goes_on, wait=lambda state: state.upcoming_sleep
    )
    return decorator
