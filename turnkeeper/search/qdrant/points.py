"""What goes into the index and comes out, as plain data that can cross a pipe."""

from typing import NamedTuple


class Chunk(NamedTuple):
    document: str
    number: int
    start: int
    end: int
    tags: list[str]
    dense: list[float] | None
    sparse: dict[int, float]


class Query(NamedTuple):
    dense: list[float] | None
    sparse: dict[int, float]
    tags: list[list[str]]
    """A chunk needs one from each list."""
    limit: int


class Match(NamedTuple):
    document: str
    start: int
    end: int
    similarity: float
    bm25: float
