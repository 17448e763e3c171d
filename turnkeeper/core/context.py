"""What the model is shown of a conversation: as much as fits, newest first."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

from turnkeeper.core.messages import Message, Summary

# Older turns are summarised once this share of the room is used, so that few are ever just cut.
CROWDED_SHARE = 0.7
# A message that made the provider refuse its turn would spoil every later one too.
_POISONOUS = ("context_overflow", "model_rejected_request")


class Line(NamedTuple):
    role: Literal["system", "user", "assistant"]
    text: str


@dataclass(frozen=True)
class Window:
    lines: list[Line]
    crowded: bool


class NoRoomError(Exception):
    """The instructions and the latest message alone are more than the model can read."""


def estimate_tokens(text: str) -> int:
    # Three bytes a token overestimates English, and is about right for code, Chinese and Japanese.
    return len(text.encode()) // 3 + 4


def clip(text: str, tokens: int) -> str:
    if estimate_tokens(text) <= tokens:
        return text
    return text.encode()[: max(tokens - 6, 0) * 3].decode(errors="ignore") + "…"


def turns_of(messages: Iterable[Message]) -> dict[int, list[Line]]:
    """The lines of each turn, without notices and without turns that the provider refused."""
    turns = {}
    for turn, group in groupby(messages, key=lambda message: message.turn):
        members = list(group)
        refused = any(message.error_code in _POISONOUS for message in members)
        turns[turn] = [] if refused else [line for m in members if (line := _line(m))]
    return turns


def ready_for_flow_step(messages: list[Message]) -> list[Message]:
    """Providers want the visitor to have spoken last, which within a flow is often not so."""
    last = messages[-1]
    if last.step == 0:
        return messages
    return [*messages, last.but(role="user", content="(Go on.)", starts=None, error_code=None)]


def cost(lines: Iterable[Line]) -> int:
    return sum(estimate_tokens(line.text) for line in lines)


def as_text(lines: Iterable[Line]) -> str:
    return "\n".join(f"{line.role.title()}: {line.text}" for line in lines)


def newest_that_fit(lines: list[Line], room: int) -> list[Line]:
    kept = [Line(role, clip(text, room // 2)) for role, text in lines]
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
    messages: list[Message],
    *,
    room: int,
    max_messages: int,
) -> Window:
    """Whole turns that fit in `room` tokens. The last of `messages` is the one to answer."""
    *earlier, kept = turns_of(messages).values()
    free = room - estimate_tokens(instructions) - cost(kept)
    if free < 0:
        raise NoRoomError
    crowded = (
        sum(map(cost, earlier)) > CROWDED_SHARE * free
        or len(messages) > CROWDED_SHARE * max_messages
    )
    if summary and free > 64:
        recalled = clip(f"Summary of the conversation so far:\n{summary.content}", free // 2)
        instructions = f"{instructions}\n\n{recalled}".strip()
        free -= estimate_tokens(recalled)
    for lines in reversed(earlier):
        # A window that begins with an answer is refused by some providers.
        if (lines and lines[0].role != "user") or (free := free - cost(lines)) < 0:
            break
        kept = lines + kept
    return Window([Line("system", instructions), *kept] if instructions else kept, crowded)


def _line(message: Message) -> Line | None:
    if message.starts:
        return Line("user", f"(The visitor chose: {message.content})")
    if message.role == "system" or not message.content.strip():
        return None
    return Line(message.role, message.content)
