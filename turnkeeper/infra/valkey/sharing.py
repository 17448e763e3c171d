"""Commands that are made in the same pass of the event loop, sent as one.

A worker's answers all move on one tick, so their writes fall together, and so do the reads that
those end. A round trip costs far more than a command in it, and none waits here for company.
On a cluster each goes alone, so that a shard that is down holds up no other.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from redis.asyncio import Redis, RedisCluster
from redis.exceptions import NoScriptError

from turnkeeper.infra.valkey.scripts import Script

# A shared read is made again whenever some of its streams answer, so its size must be bounded.
_MOST_TOGETHER = 64

_Request = TypeVar("_Request")
_Waiting = dict[asyncio.Future[Any], _Request]


class _Group(Generic[_Request]):
    """Callers who wait for one task. It ends when the last of them leaves."""

    def __init__(self, serve: Callable[[_Waiting[_Request]], Awaitable[None]]) -> None:
        self.waiting: _Waiting[_Request] = {}
        self._begun = False
        self._task = asyncio.create_task(self._run(serve))

    @property
    def has_room(self) -> bool:
        return not self._begun and 0 < len(self.waiting) < _MOST_TOGETHER

    async def join(self, request: _Request) -> Any:
        answer = asyncio.get_running_loop().create_future()
        self.waiting[answer] = request
        try:
            return await answer
        finally:
            del self.waiting[answer]
            if not self.waiting:
                self._task.cancel()

    async def _run(self, serve: Callable[[_Waiting[_Request]], Awaitable[None]]) -> None:
        self._begun = True
        try:
            await serve(self.waiting)
        except Exception as error:
            for answer in _unanswered(self.waiting):
                answer.set_exception(error)
        finally:
            for answer in _unanswered(self.waiting):
                answer.cancel()


def _unanswered(waiting: _Waiting[_Request]) -> _Waiting[_Request]:
    return {answer: request for answer, request in waiting.items() if not answer.done()}


def _is_cluster(valkey: object) -> bool:
    """Slow, since `RedisCluster` inherits from a protocol."""
    return isinstance(valkey, RedisCluster)


class _Run(NamedTuple):
    keys: Sequence[str]
    arguments: Sequence[str | int]


class SharedScript:
    """Runs of a script, in one pipeline."""

    def __init__(self, valkey: Redis, source: str) -> None:
        self._valkey = valkey
        self._is_cluster = _is_cluster(valkey)
        self._alone = Script(valkey, source)
        self._group: _Group[_Run] | None = None

    async def __call__(self, keys: Sequence[str], arguments: Sequence[str | int]) -> Any:
        if self._is_cluster:
            return await self._alone(keys, arguments)
        if not (self._group and self._group.has_room):
            self._group = _Group(self._serve)
        result = await self._group.join(_Run(keys, arguments))
        if isinstance(result, NoScriptError):
            return await self._alone(keys, arguments)
        if isinstance(result, Exception):
            raise result
        return result

    async def _serve(self, waiting: _Waiting[_Run]) -> None:
        runs, pipeline = _unanswered(waiting), self._valkey.pipeline(transaction=False)
        for keys, arguments in runs.values():
            pipeline.evalsha(self._alone.digest, len(keys), *keys, *arguments)
        results = await pipeline.execute(raise_on_error=False)
        for answer, result in zip(runs, results, strict=True):
            if not answer.done():
                answer.set_result(result)


class _Read(NamedTuple):
    key: str
    after: str


class SharedReads:
    """Blocking reads of streams, in one XREAD."""

    def __init__(self, valkey: Redis, count: int) -> None:
        self._valkey: Any = valkey
        self._is_cluster = _is_cluster(valkey)
        self._count = count
        self._forming: dict[float, tuple[_Group[_Read], set[str]]] = {}

    async def __call__(self, key: str, after: str, seconds: float) -> list[Any]:
        """The entries after that id, as soon as there are any. Empty once the time is up."""
        if self._is_cluster:
            return (await self._read({key: after}, seconds)).get(key, [])
        group, keys = self._forming.get(seconds, (None, set()))
        # One XREAD cannot follow a stream from two places.
        if not (group and group.has_room) or key in keys:
            group, keys = _Group(lambda waiting: self._serve(waiting, seconds)), set()
            self._forming[seconds] = group, keys
        keys.add(key)
        entries: list[Any] = await group.join(_Read(key, after))
        return entries

    async def _serve(self, waiting: _Waiting[_Read], seconds: float) -> None:
        self._forming.pop(seconds, None)
        now = asyncio.get_running_loop().time
        deadline = now() + seconds
        while reads := _unanswered(waiting):
            found = await self._read(dict(reads.values()), deadline - now())
            for answer, (key, _) in _unanswered(reads).items():
                if key in found or not found:
                    answer.set_result(found.get(key, []))

    async def _read(self, starts: dict[str, str], seconds: float) -> dict[str, list[Any]]:
        # To Valkey, 0 is for ever.
        block = max(round(seconds * 1000), 1)
        return dict(await self._valkey.xread(starts, count=self._count, block=block) or ())
