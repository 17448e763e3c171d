"""Running one of a project's Python tools."""

import asyncio
import inspect
import logging
import threading
import traceback
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import partial
from typing import Any

from pydantic import ValidationError, validate_call
from pydantic_core import PydanticSerializationError, to_jsonable_python

from turnkeeper.core import privacy
from turnkeeper.core.flows.inputs import Returned
from turnkeeper.core.flows.slots import SlotValue
from turnkeeper.core.tools import CONTEXT_PARAMETER, Tool, ToolContext

log = logging.getLogger(__name__)


async def run_tool(
    tool: Tool,
    arguments: Mapping[str, SlotValue],
    context: ToolContext,
    slots: Mapping[str, SlotValue],
) -> Returned:
    outcome = Returned(repeatable=tool.signature.safe_to_repeat)
    extra = {CONTEXT_PARAMETER: context} if tool.takes_context else {}
    try:
        async with asyncio.timeout(tool.timeout) as limit:
            call = partial(validate_call(tool.function), **arguments, **extra)
            value = await (
                call() if inspect.iscoroutinefunction(tool.function) else _in_thread(call)
            )
    except (Exception, SystemExit) as error:
        if limit.expired():
            status = "failed" if outcome.repeatable else "unknown"
            return outcome.but(status=status, cause=f"the tool {tool.name!r} took too long")
        log.warning("The tool %r failed.\n%s", tool.name, _report(error, slots))
        return outcome.but(
            status="failed", cause=f"the tool {tool.name!r} raised {type(error).__name__}"
        )
    try:
        return outcome.but(value=to_jsonable_python(value))
    except (PydanticSerializationError, ValueError):
        return outcome.but(status="unusable", cause=f"the tool {tool.name!r} did not return JSON")


def _report(error: BaseException, slots: Mapping[str, SlotValue]) -> str:
    # Pydantic quotes arguments in shortened form, which masking could not recognise.
    if isinstance(error, ValidationError):
        return "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
    return privacy.scrub("".join(traceback.format_exception(error)), slots)


def _in_thread(call: Callable[[], Any]) -> asyncio.Future[Any]:
    """A thread of its own, so that a tool that hangs holds up neither a pool nor an exit."""
    result: Future[Any] = Future()
    result.set_running_or_notify_cancel()

    def run() -> None:
        try:
            result.set_result(call())
        except BaseException as error:
            result.set_exception(
                error if isinstance(error, Exception) else RuntimeError(repr(error))
            )

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(result)
