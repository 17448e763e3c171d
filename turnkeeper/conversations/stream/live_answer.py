"""Publishing an answer while it is being written."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from turnkeeper.conversations.messages import Message
from turnkeeper.conversations.stream import events
from turnkeeper.conversations.stream.event_streams import EventStreams, StreamWriter
from turnkeeper.conversations.stream.events import Event
from turnkeeper.conversations.turns import Turn

# While the model is silent, this is how soon text that Valkey lost is published again.
_RECHECK_SECONDS = 1


def writer_for(turn: Turn, attempt: int) -> StreamWriter:
    # Turn 0 is no turn, so a request that follows one does not take these events for its own.
    return StreamWriter(turn.conversation, turn.answering or 0, turn.revision, attempt)


class LiveAnswer:
    """One attempt's text. Publishing never holds up the model, and never fails the turn.

    The first token goes out at once. Tokens that arrive during a write share the next one.
    """

    def __init__(self, streams: EventStreams, turn: Turn, attempt: int, *, retry: bool) -> None:
        self.text = ""
        self.agent = ""
        self._streams = streams
        self._speaker = writer_for(turn, attempt)
        self._turn = turn
        self._reset = [events.reset(turn.answer_id)]
        self._unsent = self._reset if retry else []
        self._sent_chars = 0
        self._sent_bytes: int | None = None
        """None until the stream is known to hold this attempt's text."""
        self._changed = asyncio.Event()
        self._writing = False

    def add(self, text: str) -> None:
        if text and not self.text:
            self.note(events.status(self.agent, "generating"))
        self.text += text
        self._changed.set()

    def note(self, *progress: Event) -> None:
        self._unsent += progress
        self._changed.set()

    @asynccontextmanager
    async def publishing(self) -> AsyncIterator[None]:
        self._writing = True
        pump = asyncio.create_task(self._pump())
        try:
            yield
        finally:
            # Left to finish its write, so that we know how much the stream holds.
            self._writing = False
            self._changed.set()
            await asyncio.shield(pump)

    async def withdraw(self, notice: Event) -> None:
        """Take back the text of an attempt that failed, and say why."""
        await self._streams.speak(self._speaker, [*self._reset, notice], offset=None, text="")

    async def announce(self, answer: Message, ending: list[Event]) -> None:
        """Tell readers what was stored, which may be another attempt's text."""
        sent = self.text[: self._sent_chars]
        intact = answer.role == "assistant" and answer.content.startswith(sent)
        if self._sent_bytes is not None and intact:
            rest = self._unsent + events.told([answer], streamed=len(sent)) + ending
            result = await self._streams.announce(self._speaker, rest, offset=self._sent_bytes)
            if result != "lost":
                return
        progress = [event for event in self._unsent if event.type != "reset"]
        whole = progress + events.told([answer]) + ending
        await self._streams.announce(self._speaker, self._reset + whole)

    async def _pump(self) -> None:
        while True:
            self._changed.clear()
            unsent, turn = self.text[self._sent_chars :], self._turn
            first, self._unsent = self._unsent, []
            delta = (
                [events.delta(self.agent, turn.answer_id, turn.number, unsent)] if unsent else []
            )
            continuing = self._sent_bytes is not None
            result = await self._streams.speak(
                self._speaker, first + delta, offset=self._sent_bytes, text=unsent
            )
            if result == "written":
                self._sent_chars += len(unsent)
                self._sent_bytes = (self._sent_bytes or 0) + len(unsent.encode())
            else:
                progress = [event for event in first + self._unsent if event.type != "reset"]
                self._unsent, self._sent_chars, self._sent_bytes = self._reset + progress, 0, None
            if self._writing and (result == "written" or not continuing):
                await self._wait_for_more(valkey_is_down=result != "written")
            if not self._writing or result == "superseded":
                return

    async def _wait_for_more(self, *, valkey_is_down: bool) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(_RECHECK_SECONDS):
                await self._changed.wait()
                while valkey_is_down and self._writing:
                    self._changed.clear()
                    await self._changed.wait()
