"""Running a chore for as long as the worker lives."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

log = logging.getLogger(__name__)


async def repeat(what: str, seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await chore()
        # Whatever went wrong, the next round must still happen.
        except Exception as error:
            log.warning("%s failed, and will be repeated: %s", what, error)
            await asyncio.sleep(2)
        await asyncio.sleep(seconds)
