"""Breaks one guarantee inside the worker that loads it, to show that the checker notices."""

import os
import uuid

from activities import flow_calls
from turnkeeper.adapters.mongo.calls import CallStore
from turnkeeper.core import events
from turnkeeper.core.turns import Turn

_state_after = Turn.state_after


async def _always_the_first_attempt(*_):
    return 1


def _skipping_the_second_turn(*arguments):
    state = _state_after(*arguments)
    return state.but(cursor=2) if state.cursor == 1 and not state.in_turn else state


match os.environ.get("SABOTAGE"):
    case "at-most-once":
        CallStore.begin = _always_the_first_attempt
    case "keys":
        flow_calls.idempotency_key = lambda *_: uuid.uuid4().hex
    case "resets":
        events.reset = lambda _: events.event("reset", id="another")
    case "inbox":
        Turn.state_after = _skipping_the_second_turn
