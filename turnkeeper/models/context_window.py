"""What the model is shown of a conversation: as much as fits, newest first."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

from turnkeeper.models.records import Summary, ToolCall

# Older turns are summarised once this share of the room is used, so that few are ever just cut.
CROWDED_SHARE = 0.7
_TOKENS_FOR_AN_IMAGE = 1600
# Room for a little of each bulk, and for saying that it was cut.
_TOKENS_FOR_A_STUB = 40
_TOKENS_FOR_AN_OLD_RESULT = 2000
_CUT = "\n[Cut here: the rest does not fit.]"


class Bulk(NamedTuple):
    """A document or a tool's result, which is shortened when room is short."""

    text: str
    file: str = ""


class Line(NamedTuple):
    role: Literal["system", "user", "assistant", "tool"]
    text: str
    bulk: tuple[Bulk, ...] = ()
    images: tuple[str, ...] = ()
    calls: tuple[ToolCall, ...] = ()
    """Those that an assistant makes, or the one that a tool answers."""
    provider_state: str = ""

    @property
    def whole_text(self) -> str:
        parts = (
            f'<file name="{b.file}">\n{b.text}\n</file>' if b.file else b.text for b in self.bulk
        )
        return "\n\n".join(filter(None, (self.text, *parts)))


@dataclass(frozen=True)
class Window:
    lines: list[Line]
    crowded: bool
    cut_files: list[str]
    """Those of the latest turn that fit only in part."""


class NoRoomError(Exception):
    """The instructions and the latest message alone are more than the model can read."""


def estimate_tokens(text: str) -> int:
    # Three bytes a token overestimates English, and is about right for code, Chinese and Japanese.
    return len(text.encode()) // 3 + 4


def clip(text: str, tokens: int, mark: str = "…") -> str:
    if estimate_tokens(text) <= tokens:
        return text
    kept = max((tokens - 5) * 3 - len(mark.encode()), 0)
    return text.encode()[:kept].decode(errors="ignore") + mark


def cost(lines: Iterable[Line]) -> int:
    """With each bulk at its shortest."""
    return sum(
        estimate_tokens(line.text)
        + sum(_TOKENS_FOR_A_STUB + len(bulk.file) for bulk in line.bulk)
        + _TOKENS_FOR_AN_IMAGE * len(line.images)
        + sum(estimate_tokens(c.name + c.arguments) for c in line.calls if line.role != "tool")
        for line in lines
    )


def whole_cost(lines: list[Line]) -> int:
    return cost(lines) + sum(estimate_tokens(bulk.text) for line in lines for bulk in line.bulk)


def without_tools(lines: Iterable[Line]) -> list[Line]:
    """Calls and results as plain text, since a provider that is offered no tool may refuse them."""
    return [_in_words(line) if line.calls else line for line in lines]


def _in_words(line: Line) -> Line:
    if line.role == "tool":
        return Line("user", f"(The tool {line.calls[0].name} returned:)", line.bulk)
    called = (f"(I called {call.name} with {call.arguments}.)" for call in line.calls)
    return Line("assistant", "\n".join((line.text, *called)).strip())


def as_plain(lines: Iterable[Line]) -> list[Line]:
    """For titles, summaries and the like, which need only the start of a document or a result."""
    shortened = (_within(line, 300) for line in without_tools(lines))
    return [Line(line.role, line.whole_text) for line in shortened]


def as_text(lines: Iterable[Line]) -> str:
    return "\n".join(f"{line.role.title()}: {line.text}" for line in lines)


def newest_that_fit(lines: list[Line], room: int) -> list[Line]:
    kept = [Line(line.role, clip(line.text, room // 2)) for line in lines]
    while cost(kept) > room:
        del kept[0]
    return kept


def leading_turns(turns: dict[int, list[Line]], room: int) -> tuple[list[Line], int]:
    """The lines of the first turns that fit, and at least of one, with the last turn's number."""
    taken: list[Line] = []
    last = 0
    for turn, lines in turns.items():
        room -= cost(lines)
        if room < 0 and taken:
            break
        taken, last = taken + lines, turn
    return taken, last


def fit(
    instructions: str,
    summary: Summary | None,
    turns: list[list[Line]],
    *,
    room: int,
    max_messages: int,
) -> Window:
    """Whole turns that fit in `room` tokens. The last of `turns` is the one to answer."""
    *earlier, current = turns
    free = room - estimate_tokens(instructions) - cost(current)
    if free < 0:
        raise NoRoomError
    crowded = (
        sum(map(cost, earlier)) > CROWDED_SHARE * free
        or sum(map(len, turns)) > CROWDED_SHARE * max_messages
    )
    if summary and free > 64:
        recalled = clip(f"Summary of the conversation so far:\n{summary.content}", free // 2)
        instructions = f"{instructions}\n\n{recalled}".strip()
        free -= estimate_tokens(recalled)
    set_aside = min(whole_cost(current) - cost(current), free * 3 // 4)
    kept: list[Line] = []
    for lines in reversed(earlier):
        # A window that begins with an answer is refused by some providers.
        if (lines and lines[0].role != "user") or free - cost(lines) < set_aside:
            break
        free -= cost(lines)
        kept = [_within(x, _TOKENS_FOR_AN_OLD_RESULT) if x.calls else x for x in lines] + kept
    shown = _share_out(kept + current, free)
    cut = [
        bulk.file
        for line in shown[len(kept) :]
        for bulk in line.bulk
        if bulk.file and bulk.text.endswith(_CUT)
    ]
    return Window([Line("system", instructions), *shown] if instructions else shown, crowded, cut)


def _share_out(lines: list[Line], free: int) -> list[Line]:
    """Give the newest bulk what it needs first. Results of one round of calls share evenly."""
    shown: list[Line] = []
    end = len(lines)
    while end:
        start = end - 1
        while start and lines[start].role == lines[start - 1].role == "tool":
            start -= 1
        sizes = [estimate_tokens(bulk.text) for line in lines[start:end] for bulk in line.bulk]
        most = _fair_share(sizes, free)
        free -= sum(min(size, most) for size in sizes)
        shown[:0] = (_within(line, most + _TOKENS_FOR_A_STUB // 2) for line in lines[start:end])
        end = start
    return shown


def _fair_share(sizes: list[int], free: int) -> int:
    """The highest cap on each size that keeps their sum within `free`."""
    for index, size in enumerate(sorted(sizes)):
        if size > (share := free // (len(sizes) - index)):
            return share
        free -= size
    return max(sizes, default=0)


def _within(line: Line, tokens: int) -> Line:
    if not line.bulk:
        return line
    return line._replace(bulk=tuple(b._replace(text=clip(b.text, tokens, _CUT)) for b in line.bulk))
