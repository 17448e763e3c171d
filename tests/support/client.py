"""The API as a frontend developer would use it."""

import json
import socket
import threading
from contextlib import contextmanager, suppress
from typing import NamedTuple

import httpx
from httpx_sse import connect_sse
from pydantic import TypeAdapter

from api.http.event_schemas import EventPayloads
from tests.support.waiting import eventually

_PAYLOADS = {f.alias: TypeAdapter(f.annotation) for f in EventPayloads.model_fields.values()}


class Event(NamedTuple):
    type: str
    data: dict
    id: str


def read_events(source):
    assert source.response.status_code == 200, source.response.read()
    for sse in source.iter_sse():
        if sse.data:
            data = json.loads(sse.data)
            # So every test also checks the schemas that the SDK's types are made from.
            _PAYLOADS[sse.event].validate_python(data, extra="forbid")
            yield Event(sse.event, data, sse.id)


def shown(events):
    """The answers that a client following the documented rules has on screen."""
    texts = {}
    for event in list(events):
        if event.type == "snapshot":
            texts = {
                m["id"]: m["content"] for m in event.data["messages"] if m["role"] == "assistant"
            }
        elif event.type == "reset":
            texts.pop(event.data["id"], None)
        elif event.type == "agent-message":
            texts[event.data["id"]] = texts.get(event.data["id"], "") + event.data["delta"]
    return list(texts.values())


def types(events):
    return [event.type for event in list(events)]


class Listener:
    """Collects a stream in the background."""

    def __init__(self, source):
        self.events = []
        self._source = source
        self._thread = threading.Thread(target=self._collect, daemon=True)
        self._thread.start()

    def _collect(self):
        with suppress(httpx.TransportError):
            for event in read_events(self._source):
                self.events.append(event)

    @property
    def is_open(self):
        return self._thread.is_alive()

    def until(self, type, count=1):
        eventually(lambda: types(self.events).count(type) >= count)
        return [event for event in self.events if event.type == type][count - 1]

    def until_shown(self, *texts):
        eventually(lambda: shown(self.events) == list(texts))

    def hang_up(self):
        with suppress(OSError):
            stream = self._source.response.extensions["network_stream"]
            stream.get_extra_info("socket").shutdown(socket.SHUT_RDWR)
        self._thread.join()


class Chat:
    def __init__(self, http, id):
        self.http = http
        self.id = id
        self.path = f"/conversations/{id}"

    @classmethod
    def begin(cls, http, agent="sales", **fields):
        response = http.post("/conversations", json={"agentId": agent, **fields})
        assert response.status_code == 201, response.text
        chat = cls(http, response.json()["id"])
        chat.created = response.json()
        return chat

    def post(self, route, **body):
        return self.http.post(f"{self.path}/{route}", json=body)

    def say(self, text, **fields):
        response = self.post("messages", text=text, **fields)
        assert response.status_code == 200, response.text
        return response.json()

    def attach(self, text, files, **fields):
        parts = [("files", file) for file in files.items()]
        return self.http.post(f"{self.path}/messages", data={"text": text, **fields}, files=parts)

    def send(self, text, **fields):
        response = self.post("messages?wait=false", text=text, **fields)
        assert response.status_code == 202, response.text
        return response.json()

    def view(self):
        return self.http.get(self.path).raise_for_status().json()

    def settled(self):
        eventually(lambda: (view := self.view())["answeredTurn"] == view["lastTurn"])
        return self.view()

    def answers(self):
        return [m["content"] for m in self.settled()["messages"] if m["role"] == "assistant"]

    def stream(self, text, **fields):
        with self.streaming(text, **fields) as listener:
            listener.until("close")
            return listener.events

    def streaming(self, text, **fields):
        return self._listen("POST", "messages", json={"text": text, **fields})

    @contextmanager
    def following(self, after=None):
        with self._listen(
            "GET", "events", headers={"Last-Event-ID": after} if after else {}
        ) as live:
            live.until("conversation" if after else "snapshot")
            yield live

    @contextmanager
    def _listen(self, method, route, headers=(), **options):
        # A connection of its own, so that hanging up disturbs no other request.
        headers = {**dict(headers), "Connection": "close"}
        url = f"{self.path}/{route}"
        with connect_sse(self.http, method, url, headers=headers, **options) as source:
            listener = Listener(source)
            try:
                yield listener
            finally:
                listener.hang_up()
