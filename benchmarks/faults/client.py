"""A client that follows the documented rules, and writes down all that it sends and hears."""

import asyncio
import json
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field

import httpx
from httpx_sse import aconnect_sse

from benchmarks.faults.patience import Patience
from benchmarks.faults.provider import gist
from tests.support.client import Event, shown
from tests.support.processes import ADMIN_KEY

ANALYTICS = "/api/system/chat-analytics"


class RefusedError(Exception):
    pass


class Api:
    """Each request goes to any API process, and is repeated until one of them serves it."""

    def __init__(self, http, urls, chance):
        self.http, self._urls, self._chance = http, urls, chance
        self.patience = Patience()

    async def persist(self, attempt, pause=0.5):
        """The first truthy result."""
        async with self.patience.waiting():
            return await _repeat(attempt, pause)

    def url(self, path):
        prefix = "" if path.startswith(("/api/", "/aisvc/", "/v1/")) else "/api/v1"
        return self._chance.choice(self._urls) + prefix + path

    async def request(self, method, path, *, key=None, also=(), headers=(), **options):
        """`also` has the statuses of failure that the caller expects."""
        headers = dict(headers) | ({"Authorization": f"Bearer {key}"} if key else {})

        async def attempt():
            response = await self.http.request(method, self.url(path), headers=headers, **options)
            if response.is_error and response.status_code not in (503, *also):
                raise RefusedError(f"{method} {path}: {response.status_code} {response.text}")
            return response.status_code != 503 and response

        return await self.persist(attempt)

    async def admin(self, method, path, body=None, **query):
        response = await self.request(method, path, key=ADMIN_KEY, json=body, params=query)
        return response.json()

    async def events(self, method, path, **options):
        async with aconnect_sse(self.http, method, self.url(path), **options) as source:
            response = source.response
            if response.status_code == 503:
                return
            if response.is_error:
                raise RefusedError(f"{method} {path}: {await response.aread()}")
            async for sse in source.aiter_sse():
                if sse.data:
                    yield Event(sse.event, json.loads(sse.data), sse.id)


async def _repeat(attempt, pause=0.5):
    while True:
        with suppress(httpx.TransportError):
            if result := await attempt():
                return result
        await asyncio.sleep(pause)


@dataclass
class Sent:
    id: str
    text: str
    expects: list | None
    """The gist of all that is said until the next turn. None leaves that to its visitor."""
    flow: bool = False
    to_a_person: bool = False
    """Its turn then ends before the answer is written."""
    turn: int | None = None
    """As acknowledged."""
    heard: list | None = None
    """On the turn's own stream, if it was sent that way."""


@dataclass
class Log:
    """All that is known about one conversation."""

    id: str
    sent: list = field(default_factory=list)
    is_whole: bool = True
    """Whether `sent` has every turn. Otherwise its visitor judges the transcript."""
    is_erased: bool = False
    due_events: list = field(default_factory=list)
    """The types of those that the subscriber should get."""
    screen: dict | None = None
    """The text of each answer, by its id, if the conversation was followed."""
    ends: Counter = field(default_factory=Counter)
    """How often each turn's end was announced."""
    resets: list = field(default_factory=list)
    """The (time, discarded text) of each."""
    snapshots: int = 0
    labels: set = field(default_factory=set)
    """Each (time of closing, label) that its session was seen to have."""
    stored: dict | None = None
    session: dict | None = None
    calls: list = field(default_factory=list)

    def messages(self, role):
        return [message for message in self.stored["messages"] if message["role"] == role]

    def said(self):
        return [gist(m["content"]) for m in self.stored["messages"] if m["role"] != "user"]

    async def read_back(self, api):
        if self.is_erased:
            return
        self.stored = await api.admin("GET", f"/conversations/{self.id}")
        path = f"{ANALYTICS}/sessions/{self.id}"
        session = await api.request("GET", path, key=ADMIN_KEY, also=[404])
        if session.is_success:
            self.session = session.json()
            self.calls = await api.admin("GET", f"{path}/calls", limit=1000)


class Chat:
    """One conversation, followed on its stream from the start."""

    def __init__(self, api, log, chance):
        self.api, self.log, self.path, self._chance = api, log, f"/conversations/{log.id}", chance
        self._answered, self._position, self._news = 0, None, asyncio.Event()
        log.screen = {}
        self._following = asyncio.create_task(_repeat(self._follow))
        self._following.add_done_callback(lambda _: self._news.set())

    def leave(self):
        if not self._following.cancel() and not self._following.cancelled():
            self._following.exception()

    async def send(self, text, expects, *, flow=False, to_a_person=False, files=None):
        """It returns once the message is acknowledged or, if it is streamed, answered."""
        sent = Sent(f"m{len(self.log.sent)}", text, expects, flow, to_a_person)
        self.log.sent.append(sent)
        route, body = ("flows", {"flow": text}) if flow else ("messages", {"text": text})
        path, body = f"{self.path}/{route}", body | {"id": sent.id}
        if expects and not files and self._chance.random() < 0.15:
            await self.api.persist(lambda: self._stream(path, body, sent))
        else:
            options = {"data": body, "files": files} if files else {"json": body}
            accepted = await self.api.request("POST", f"{path}?wait=false", **options)
            sent.turn = accepted.json()["turn"]
        return sent

    async def say(self, text, *expects, **options):
        """Now and then it does not wait for the answer, so that messages come in bursts."""
        sent = await self.send(text, [*expects], **options)
        if self._chance.random() < 0.8:
            await self.answered()
        return sent

    async def start(self, flow, *expects):
        self.log.due_events.append("flow.started")
        return await self.say(flow, *expects, flow=True)

    async def post(self, route, *, key=None, also=(), **body):
        return await self.api.request("POST", f"{self.path}/{route}", key=key, also=also, json=body)

    async def close(self):
        await self.answered()
        await close(self.api, self.log)

    def is_answered(self):
        return self._answered >= len(self.log.sent)

    def gists(self):
        return [gist(text) for text in self.log.screen.values()]

    async def answered(self):
        await self.until(self.is_answered)

    async def until_shown(self, text):
        await self.until(lambda: text in self.gists())

    async def until(self, is_so, seconds=None):
        async with asyncio.timeout(seconds), self.api.patience.waiting():
            while not is_so():
                if self._following.done():
                    self._following.result()
                self._news.clear()
                await self._news.wait()

    async def _stream(self, path, body, sent):
        events = []
        async for event in self.api.events("POST", path, json=body):
            events.append(event)
            if event.type == "conversation":
                sent.turn = sent.turn or event.data["turn"]
            if event.type == "close":
                sent.heard = shown(events)
        return sent.heard is not None

    async def _follow(self):
        headers = {"Last-Event-ID": self._position} if self._position else {}
        async for event in self.api.events("GET", f"{self.path}/events", headers=headers):
            self._position = event.id or self._position
            self._take(event.type, event.data)
            self._news.set()

    def _take(self, type, data):
        log = self.log
        if type == "snapshot":
            log.screen = {
                m["id"]: m["content"] for m in data["messages"] if m["role"] == "assistant"
            }
            log.snapshots += 1
            self._answered = data["answeredTurn"]
        elif type == "reset":
            log.resets.append((time.time(), log.screen.pop(data["id"], "")))
        elif type == "agent-message":
            log.screen[data["id"]] = log.screen.get(data["id"], "") + data["delta"]
        elif type in ("complete", "error"):
            self.api.patience.note_progress()
            log.ends[data["turn"]] += 1
            self._answered = max(self._answered, data["turn"])


async def close(api, log):
    async def is_closed():
        response = await api.request("POST", f"/conversations/{log.id}/close", json={})
        return response.status_code == 200

    log.due_events.append("conversation.closed")
    await api.persist(is_closed)
