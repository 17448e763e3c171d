"""A conversation's title and summary, which are written while its turns go on."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

from temporalio.exceptions import ActivityError

from turnkeeper.conversations import activity_types
from workflows import activity_calls


class Digests:
    def __init__(self, conversation: str) -> None:
        self._conversation = conversation
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._summarising = asyncio.Lock()

    @property
    def are_done(self) -> bool:
        return all(task.done() for task in self._tasks.values())

    def start_title(self) -> None:
        title = activity_types.WRITE_TITLE, self._conversation, "title"
        self._start("title", lambda: activity_calls.start(*title))

    def start_summary(self) -> None:
        self._start("summary", lambda: self.summarise(keep_recent=True))

    async def summarise(self, *, keep_recent: bool) -> activity_types.SummaryResult:
        request = activity_types.SummaryRequest(
            conversation=self._conversation, keep_recent=keep_recent
        )
        async with self._summarising:
            return await activity_calls.start(activity_types.SUMMARISE, request, "summarise")

    def _start(self, name: str, write: Callable[[], Awaitable[object]]) -> None:
        async def run() -> None:
            with suppress(ActivityError):
                await write()

        if name not in self._tasks or self._tasks[name].done():
            self._tasks[name] = asyncio.create_task(run())
