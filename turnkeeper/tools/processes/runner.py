"""One tool process. It imports the project's tools, and then makes one call after another."""

import asyncio
import inspect
import pickle
import socket
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import JsonValue
from pydantic_core import to_jsonable_python

from turnkeeper.documents.files import File
from turnkeeper.tools.interface import Tool, ToolContext
from turnkeeper.tools.processes.calling import Files, Raised, bind, files_wanted
from turnkeeper.tools.project_tools import load_tools

LENGTH_BYTES = 8
_MOST_RESULT_BYTES = 100_000_000


class Request(NamedTuple):
    tool: str
    arguments: Mapping[str, JsonValue]
    context: ToolContext


class Wanted(NamedTuple):
    files: list[str]


class Result(NamedTuple):
    value: Any = None
    """JSON, with any `File` left in its place."""
    unusable: str = ""


def framed(message: object) -> bytes:
    content = pickle.dumps(message)
    return len(content).to_bytes(LENGTH_BYTES) + content


class Runner:
    def __init__(self, channel: socket.socket) -> None:
        self._channel = channel
        self._incoming = channel.makefile("rb")
        # One loop for all calls, so that a module's asynchronous clients go on working.
        self._loop = asyncio.Runner()

    def serve(self, project: Path) -> None:
        try:
            tools = load_tools(project)
        except Exception as error:
            self._channel.sendall(framed(Raised("could not be imported", str(error))))
            return
        self._channel.sendall(framed(Result()))
        with suppress(EOFError, ConnectionError):
            while True:
                request = self._receive()
                answer = self._answer(tools.get(request.tool), request)
                sys.stdout.flush()
                self._channel.sendall(answer)

    def _receive(self) -> Any:
        length = int.from_bytes(self._incoming.read(LENGTH_BYTES))
        return pickle.loads(self._incoming.read(length))  # noqa: S301 - from our own worker

    def _answer(self, tool: Tool | None, request: Request) -> bytes:
        if tool is None:
            return framed(Raised("is no longer in the project"))
        try:
            value = self._call(tool, request)
        except BaseException as error:
            value = Raised.of(error)
        if isinstance(value, Raised):
            return framed(value)
        try:
            answer = framed(Result(_plain(value)))
        except RecursionError:
            return framed(Result(unusable="it holds itself"))
        except Exception as error:
            return framed(Result(unusable=str(error)))
        too_large = len(answer) > _MOST_RESULT_BYTES
        return framed(Result(unusable="it is over 100 MB")) if too_large else answer

    def _call(self, tool: Tool, request: Request) -> Any:
        if isinstance(wanted := files_wanted(tool, request.arguments), Raised):
            return wanted
        if wanted:
            self._channel.sendall(framed(Wanted(wanted)))
        files: Files = self._receive() if wanted else ({}, [])
        if isinstance(call := bind(tool, request.arguments, request.context, files), Raised):
            return call
        return self._loop.run(call()) if inspect.iscoroutinefunction(tool.function) else call()


def _plain(value: Any) -> Any:
    """With none of the project's own classes, whose code would otherwise run in the worker."""
    if isinstance(value, File):
        if not isinstance(value.content, bytes):
            raise ValueError("a file must be bytes")
        return File(str(value.name), bytes(value.content))
    if isinstance(value, dict):
        keys = (next(iter(to_jsonable_python({key: None}))) for key in value)
        return dict(zip(keys, map(_plain, value.values()), strict=True))
    return (
        list(map(_plain, value)) if isinstance(value, list | tuple) else to_jsonable_python(value)
    )
