"""Running a Python tool: a project's, or a native one."""

import asyncio
import inspect
import logging
import threading
import time
import traceback
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future
from functools import partial
from typing import Any, Literal, NamedTuple

from pydantic import JsonValue, ValidationError

from turnkeeper.adapters import metrics, telemetry
from turnkeeper.core import privacy
from turnkeeper.core.errors import RefusedError
from turnkeeper.core.tools import CONTEXT_PARAMETER, File, Tool, ToolContext, ToolError
from turnkeeper.services.attachments import Shelf

log = logging.getLogger(__name__)


class Outcome(NamedTuple):
    status: Literal["ok", "failed", "unknown"]
    value: Any = None
    cause: str = ""
    """Fit for a log, and for a visitor."""
    detail: str = ""
    """For the model alone, as it may quote arguments."""
    milliseconds: int = 0


async def observed(name: str, running: Awaitable[Outcome]) -> Outcome:
    attributes = {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": name}
    with telemetry.span(f"execute_tool {name}", attributes) as span:
        began, outcome = time.monotonic(), await running
        seconds = time.monotonic() - began
        if outcome.status != "ok":
            telemetry.fail(span, outcome.status)
    metrics.observe("turnkeeper_tool_calls", seconds, tool=name, status=outcome.status)
    return outcome._replace(milliseconds=round(seconds * 1000))


def interrupted(name: str) -> Outcome:
    return Outcome(
        "unknown", cause=f"the tool {name!r} was interrupted, and its outcome is unknown"
    )


async def run_tool(
    tool: Tool,
    arguments: Mapping[str, JsonValue],
    context: ToolContext,
    shelf: Shelf,
    slots: Mapping[str, JsonValue],
) -> Outcome:
    """`slots` are only for masking personal values in the log."""
    try:
        given = await _checked(tool, arguments, shelf)
    except ValidationError as error:
        cause = f"the tool {tool.name!r} was given arguments that do not fit"
        return Outcome("failed", cause=cause, detail=_mismatches(error))
    call = partial(
        tool.function, **given, **{CONTEXT_PARAMETER: context} if tool.takes_context else {}
    )
    try:
        async with asyncio.timeout(tool.timeout) as limit:
            is_async = inspect.iscoroutinefunction(tool.function)
            return Outcome("ok", await (call() if is_async else _in_thread(call)))
    except (ToolError, RefusedError) as error:
        return Outcome("failed", cause=f"the tool {tool.name!r} failed", detail=str(error))
    except (Exception, SystemExit) as error:
        if limit.expired():
            cause = f"the tool {tool.name!r} took too long"
            return Outcome("failed" if tool.safe_to_repeat else "unknown", cause=cause)
        log.warning("The tool %r failed.\n%s", tool.name, _report(error, slots))
        cause = f"the tool {tool.name!r} raised {type(error).__name__}"
        return Outcome("failed", cause=cause, detail=str(error))


async def _checked(tool: Tool, arguments: Mapping[str, JsonValue], shelf: Shelf) -> dict[str, Any]:
    """Validation cannot wait for a store, so a first pass only learns which files are wanted."""
    wanted: list[str] = []
    checked = tool.arguments.model_validate(arguments, context=wanted.append)
    if wanted:
        found, names = await shelf.fetch(wanted)

        def find(key: str) -> File:
            if key not in found:
                raise ValueError(f"there is no such file. There are: {', '.join(names) or 'none'}")
            return found[key]

        checked = tool.arguments.model_validate(arguments, context=find)
    fields = tool.arguments.model_fields
    return {str(fields[name].alias): getattr(checked, name) for name in checked.model_fields_set}


def _mismatches(error: ValidationError) -> str:
    return "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())


def _report(error: BaseException, slots: Mapping[str, JsonValue]) -> str:
    # Pydantic quotes values in shortened form, which masking could not recognise.
    if isinstance(error, ValidationError):
        return _mismatches(error)
    return privacy.scrub("".join(traceback.format_exception(error)), slots)


def _in_thread(call: Callable[[], Any]) -> asyncio.Future[Any]:
    """A thread of its own, so that a tool that hangs holds up neither a pool nor an exit."""
    result: Future[Any] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(call())
        except BaseException as error:
            plain = isinstance(error, Exception) and not isinstance(error, StopIteration)
            result.set_exception(error if plain else RuntimeError(repr(error)))

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(result)
