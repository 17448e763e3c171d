"""Text in a designer's own format."""

import re
from functools import lru_cache
from typing import Annotated, Any, Literal

import re2
from pydantic import AfterValidator

from turnkeeper.flows.fields import Expression
from turnkeeper.flows.slots.base import (
    ShapedSlot,
    SlotValue,
    Span,
    is_text,
)


@lru_cache(maxsize=1024)
def _compiled(pattern: str) -> Any:
    """RE2 runs in linear time, so no reply can make a designer's pattern hang a worker."""
    options = re2.Options()
    options.log_errors = False
    return re2.compile(pattern, options)


def _check_pattern(pattern: str) -> str:
    try:
        _compiled(pattern)
    except re2.error as error:
        raise ValueError("is not an RE2 pattern. Avoid lookarounds and backreferences") from error
    return pattern


class PatternSlot(ShapedSlot):
    type: Literal["pattern"]
    pattern: Annotated[Expression, AfterValidator(_check_pattern)]

    def accepts(self, value: object) -> bool:
        return is_text(value, r"(?s).+") and bool(_compiled(self.pattern).fullmatch(value))

    def example(self) -> SlotValue:
        return "1"

    def find(self, text: str, country: str | None) -> list[Span]:
        whole = [(0, len(text)), (0, len(text.rstrip(" .!")))]
        inside = [
            match.span()
            for match in _compiled(self.pattern).finditer(text)
            if not text[: match.start()][-1:].isalnum() and not text[match.end() :][:1].isalnum()
        ]
        words = [match.span() for match in re.finditer(r"\w(?:\S*\w)?", text)]
        for spans in (whole[:1], whole[1:], inside, words):
            # Codes are often typed in the wrong case.
            found = {
                (start, end): value
                for start, end in spans
                for value in (text[start:end].lower(), text[start:end].upper(), text[start:end])
                if self.accepts(value)
            }
            if found:
                return [Span(value, *span) for span, value in found.items()]
        return []
