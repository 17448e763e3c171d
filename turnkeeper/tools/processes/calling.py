"""Calling a tool's function, in whichever process it runs."""

import traceback
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from pydantic import JsonValue, ValidationError

from turnkeeper.base.errors import RefusedError, ToolError
from turnkeeper.documents.files import File
from turnkeeper.tools.interface import CONTEXT_PARAMETER, Tool, ToolContext

Files = tuple[dict[str, File], list[str]]
"""Those that were asked for, and the names of all that there are."""


class Raised(NamedTuple):
    what: str
    """Follows the tool's name."""
    detail: str = ""
    """It may quote arguments."""
    frames: str = ""
    """For the log, if the tool did not mean to fail."""

    @classmethod
    def of(cls, error: BaseException) -> "Raised":
        if isinstance(error, ToolError | RefusedError):
            return cls("failed", str(error))
        # Pydantic quotes values in shortened form, which masking could not recognise.
        detail = _mismatches(error) if isinstance(error, ValidationError) else str(error)
        frames = "".join(traceback.format_tb(error.__traceback__))
        return cls(f"raised {type(error).__name__}", detail, frames)


def files_wanted(tool: Tool, arguments: Mapping[str, JsonValue]) -> list[str] | Raised:
    """Validation cannot wait for a store, so a first pass only learns which files to fetch."""
    wanted: list[str] = []
    try:
        tool.arguments.model_validate(arguments, context=wanted.append)
    except ValidationError as error:
        return _misfit(error)
    return wanted


def bind(
    tool: Tool, arguments: Mapping[str, JsonValue], context: ToolContext, files: Files
) -> Callable[[], Any] | Raised:
    found, names = files

    def find(key: str) -> File:
        if key not in found:
            raise ValueError(f"there is no such file. There are: {', '.join(names) or 'none'}")
        return found[key]

    try:
        checked = tool.arguments.model_validate(arguments, context=find)
    except ValidationError as error:
        return _misfit(error)
    fields = tool.arguments.model_fields
    given = {str(fields[name].alias): getattr(checked, name) for name in checked.model_fields_set}
    return partial(
        tool.function, **given, **{CONTEXT_PARAMETER: context} if tool.takes_context else {}
    )


def _misfit(error: ValidationError) -> Raised:
    return Raised("was given arguments that do not fit", _mismatches(error))


def _mismatches(error: ValidationError) -> str:
    return "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
