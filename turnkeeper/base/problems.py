"""What is wrong with a project file, where, and what to do about it."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple

from turnkeeper.base.records import Wire

Location = tuple[str | int, ...]


class Finding(NamedTuple):
    """A problem at a place in a definition, before it is given a file and a line."""

    at: Location
    cause: str
    remedy: str
    warning: bool = False
    """It may be intended, so it does not stop publishing."""


class Problem(Wire):
    file: str
    line: int
    cause: str
    remedy: str
    warning: bool = False
    path: Location = ()
    """The keys that lead to it, as far as they are known."""

    def __str__(self) -> str:
        mark = "warning: " if self.warning else ""
        return f"{self.file}:{self.line}: {mark}{self.cause} {self.remedy}"


class ProjectError(Exception):
    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = sorted(problems, key=lambda problem: (problem.file, problem.line))
        super().__init__("\n".join(map(str, self.problems)))

    @classmethod
    def at(cls, file: str, line: int, cause: str, remedy: str) -> "ProjectError":
        return cls([Problem(file=file, line=line, cause=cause, remedy=remedy)])


def choose_from(wrong: str, options: Iterable[str]) -> str:
    """The remedy for a name that is not one of `options`."""
    names = list(options)
    if close := get_close_matches(wrong[:100].lower(), names, n=1):
        return f"Did you mean {close[0]!r}?"
    return f"Use one of: {', '.join(names[:20])}{', …' if len(names) > 20 else '.'}"
