"""Counts in fixed windows of time, shared by every process. Without Valkey, every count is 0."""

import time
from contextlib import suppress
from typing import NamedTuple

from redis.asyncio import Redis
from redis.exceptions import RedisError


class Window(NamedTuple):
    name: str
    seconds: int

    @property
    def seconds_left(self) -> int:
        return self.seconds - int(time.time()) % self.seconds


class Counters:
    def __init__(self, valkey: Redis, prefix: str) -> None:
        self._valkey = valkey
        self._prefix = prefix

    async def is_first(self, name: str, seconds: int) -> bool:
        """True once for each name, within so many seconds."""
        with suppress(RedisError):
            key = f"{self._prefix}:once:{name}"
            return bool(await self._valkey.set(key, 1, nx=True, ex=seconds))
        return False

    async def add(self, amount: int, *windows: Window) -> list[int]:
        """The totals, with `amount` added to each."""
        with suppress(RedisError):
            async with self._valkey.pipeline(transaction=False) as batch:
                for window in windows:
                    key = f"{self._prefix}:count:{window.name}:{int(time.time()) // window.seconds}"
                    batch.incrby(key, amount)
                    batch.expire(key, window.seconds)
                return list((await batch.execute())[::2])
        return [0] * len(windows)
