"""Server-sent events."""

import time
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Literal

from quart import request

from api.http.context import access_check, current_sight, named_conversation
from api.http.masked_streams import masked_batches, masked_event
from api.http.responses import EventStream
from api.http.staff_view import StaffView
from turnkeeper.base.errors import RefusedError
from turnkeeper.conversations.state import Conversation
from turnkeeper.conversations.stream.events import Event
from turnkeeper.conversations.stream.relay import Delivery

MEDIA_TYPE = "text/event-stream"
# With the relay's longest read, this keeps a connection from being silent for more than 15 s.
_KEEP_ALIVE_AFTER_SECONDS = 4
_CHECK_ACCESS_AFTER_SECONDS = 1

Channel = tuple[str, Literal["slots", "events"]]
OPEN_CHANNELS: Counter[Channel] = Counter()


def is_requested() -> bool:
    return any(kind == MEDIA_TYPE and quality for kind, quality in request.accept_mimetypes)


def respond(
    batches: AsyncIterator[list[Delivery]],
    first: Event,
    last: Event | None = None,
    channel: Channel | None = None,
) -> EventStream:
    frames = _frames(batches, first, last)
    staff_view, conversation = current_sight(), named_conversation()
    if staff_view and conversation and not staff_view.owns(conversation):
        frames = _masked_frames(staff_view, conversation, batches, first)
    return stream(frames, channel)


def stream(frames: AsyncIterator[str], channel: Channel | None = None) -> EventStream:
    """An empty frame means that nothing has happened."""
    if still_holds := access_check():
        frames = _while_allowed(frames, still_holds)
    response = EventStream(
        _kept_alive(frames, channel), content_type=f"{MEDIA_TYPE}; charset=utf-8"
    )
    response.headers["Cache-Control"] = "no-store, no-transform"
    response.headers["X-Accel-Buffering"] = "no"
    # Quart would otherwise cut the stream, silently, after a minute.
    response.timeout = None
    return response


async def _while_allowed(
    frames: AsyncIterator[str], still_holds: Callable[[], Awaitable[bool]]
) -> AsyncIterator[str]:
    checked_at = time.monotonic()
    async for frame in frames:
        if time.monotonic() - checked_at > _CHECK_ACCESS_AFTER_SECONDS:
            if not await still_holds():
                return
            checked_at = time.monotonic()
        yield frame


async def _kept_alive(frames: AsyncIterator[str], channel: Channel | None) -> AsyncIterator[bytes]:
    written_at = time.monotonic()
    OPEN_CHANNELS.update([channel] if channel else [])
    try:
        async for frame in frames:
            if frame or time.monotonic() - written_at > _KEEP_ALIVE_AFTER_SECONDS:
                yield (frame or ": keep-alive\n\n").encode()
                written_at = time.monotonic()
    # The conversation was erased. Reconnecting says so.
    except RefusedError:
        return
    finally:
        if channel:
            OPEN_CHANNELS[channel] -= 1
            if not OPEN_CHANNELS[channel]:
                del OPEN_CHANNELS[channel]


async def _frames(
    batches: AsyncIterator[list[Delivery]], first: Event, last: Event | None
) -> AsyncIterator[str]:
    yield f"retry: 1000\n{_frame(first)}"
    async for batch in batches:
        yield "".join(f"id: {position}\n{_frame(event)}" for position, event in batch)
    if last:
        yield _frame(last)


async def _masked_frames(
    staff_view: StaffView,
    conversation: Conversation,
    batches: AsyncIterator[list[Delivery]],
    first: Event,
) -> AsyncIterator[str]:
    first = await masked_event(staff_view, conversation, first)
    async for frame in _frames(masked_batches(staff_view, conversation, batches), first, None):
        yield frame


def _frame(event: Event) -> str:
    return f"event: {event.type}\ndata: {event.data}\n\n"
