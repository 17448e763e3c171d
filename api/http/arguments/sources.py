"""What all arguments have in common, and those that come from the path or a header."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from pydantic import BaseModel
from quart import request


class Call(NamedTuple):
    path: Mapping[str, str]
    """The values of the path's variables."""
    query_names: frozenset[str]
    """The query parameters that some argument of the route takes."""


class Source(Protocol):
    async def read(self, call: Call) -> Any: ...


@dataclass(frozen=True)
class DocumentedAs:
    """Annotates a body or a result whose shape its Python type cannot give."""

    model: type[BaseModel]


@dataclass(frozen=True)
class PathVariable:
    name: str

    async def read(self, call: Call) -> str:
        return call.path[self.name]


@dataclass(frozen=True)
class Header:
    """Annotates a `str`, which is blank if the header is absent."""

    name: str

    async def read(self, call: Call) -> str:
        return request.headers.get(self.name, "")
