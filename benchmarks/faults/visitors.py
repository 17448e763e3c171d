"""A client that follows the documented rules, and writes down all that it sends and hears."""

import asyncio
import json
import random
import re
from contextlib import suppress
from dataclasses import dataclass, field

import httpx
from httpx_sse import aconnect_sse

from benchmarks.faults.outside import whole_answer
from tests.support.client import Event, shown


@dataclass
class Sent:
    id: str
    text: str
    expects: str
    """A pattern for its whole answer."""
    effects: list = field(default_factory=list)
    """The (name, subject) of each that it asks for."""
    starts_flow: bool = False
    later: tuple = ()
    """What is said after its answer, each at a deadline."""
    turn: int | None = None
    """As acknowledged."""
    heard: list | None = None
    """On the turn's own stream, if it was sent that way."""


@dataclass
class Log:
    sent: list = field(default_factory=list)
    events: list = field(default_factory=list)
    stored: dict | None = None


def usual_plan(number, chance):
    def chat(name, verb="say"):
        subject = f"{name}{number}"
        text, effects = f"{verb} {subject}", ([(verb, subject)] if verb != "say" else [])
        return [Sent(subject, text, whole_answer(text), effects)]

    order = str(1000 + number)
    effects = [(name, order) for name in ("charge", "webhook", "look_up")]
    flow = [
        Sent("flow", "Order", re.escape("Which order?"), starts_flow=True),
        Sent("order", order, re.escape(f"How many for {order}?"), effects),
        Sent("count", "3", re.escape(f"Sending 3 for {order}.")),
    ]
    later = ("Asking.", "More?", "Hello?", "More?")
    waits = Sent("later", "Later", re.escape("Waiting."), starts_flow=True, later=later)
    parts = [
        chat("a"),
        chat("b"),
        chat("c", "crash"),
        chat("d", "charge"),
        chat("e", "look_up"),
        flow,
    ]
    chance.shuffle(parts)
    return [message for part in parts for message in part] + [waits]


class Visitor:
    def __init__(self, http, apis, seed, number, plan=None):
        self.log = Log()
        self._http, self._apis, self._chance = http, apis, random.Random(f"{seed} {number}")
        self._plan = usual_plan(number, self._chance) if plan is None else plan
        self._pauses = [self._chance.random() for _ in self._plan]
        self._path = "/conversations"

    async def begin(self):
        created = await self._persist(self._request, "POST", "", {"agentId": "shop"})
        self._path += f"/{created['id']}"

    async def visit(self, longest_pause):
        await self.begin()
        following = asyncio.create_task(self._persist(self._follow))
        try:
            for message, pause in zip(self._plan, self._pauses, strict=True):
                # Some come in a burst, before the one before them is answered.
                await asyncio.sleep(longest_pause * pause if pause > 0.3 else 0)
                self.log.sent.append(message)
                await self._persist(self._stream if pause > 0.7 else self._post, message)
            while shown(self.log.events)[-len(message.later) :] != [*message.later]:  # noqa: ASYNC110
                await asyncio.sleep(1)
        finally:
            following.cancel()

    async def read_back(self):
        if self.log.sent:
            self.log.stored = await self._persist(self._request, "GET", "")

    def progress(self):
        return self.answered() + len(shown(self.log.events))

    def answered(self):
        ends = {"complete": "turn", "error": "turn", "snapshot": "answeredTurn"}
        return max((e.data[ends[e.type]] for e in self.log.events if e.type in ends), default=0)

    async def _persist(self, attempt, *arguments):
        """On any API process, until it works."""
        while True:
            url = f"{self._chance.choice(self._apis)}/api/v1{self._path}"
            with suppress(httpx.TransportError):
                if result := await attempt(url, *arguments):
                    return result
            await asyncio.sleep(0.5)

    async def _request(self, url, method, route, body=None):
        response = await self._http.request(method, url + route, json=body)
        return None if response.status_code == 503 else response.raise_for_status().json()

    async def _post(self, url, message):
        route, body = _as_request(message)
        if accepted := await self._request(url, "POST", f"{route}?wait=false", body):
            message.turn = message.turn or accepted["turn"]
        return accepted

    async def _stream(self, url, message):
        (route, body), events = _as_request(message), []
        async for event in self._events("POST", url + route, json=body):
            events.append(event)
            if event.type == "conversation":
                message.turn = message.turn or event.data["turn"]
            if event.type == "close":
                message.heard = shown(events)
        return message.heard is not None

    async def _follow(self, url):
        position = next((event.id for event in reversed(self.log.events) if event.id), None)
        headers = {"Last-Event-ID": position} if position else {}
        async for event in self._events("GET", f"{url}/events", headers=headers):
            self.log.events.append(event)

    async def _events(self, method, url, **options):
        async with aconnect_sse(self._http, method, url, **options) as source:
            if source.response.status_code != 503:
                source.response.raise_for_status()
                async for sse in source.aiter_sse():
                    if sse.data:
                        yield Event(sse.event, json.loads(sse.data), sse.id)


def _as_request(message):
    if message.starts_flow:
        return "/flows", {"id": message.id, "flow": message.text.lower()}
    return "/messages", {"id": message.id, "text": message.text}
