"""A conversation, written out as a flow test."""

from typing import Any

from turnkeeper.core.conversation import Conversation, StubResult, Transition
from turnkeeper.core.errors import Code, RefusedError
from turnkeeper.core.flows.inputs import (
    Amended,
    Answered,
    Decided,
    HandedBack,
    Resumed,
    Started,
    TimeUp,
)
from turnkeeper.core.messages import Message
from turnkeeper.core.project.yaml_source import as_yaml
from turnkeeper.services.backend import Backend
from turnkeeper.services.backtesting.record import Beat, Past, endings_of


async def as_flow_test(backend: Backend, conversation: Conversation, name: str) -> tuple[str, str]:
    """The flow's id, and the file. It expects nodes, slots and outcomes, so wording may change."""
    id = conversation.id
    transitions: list[Transition] = (await backend.surveys.flow_transitions([id]))[id]
    if (
        not (transitions and isinstance(first := transitions[0].input, Started))
        or conversation.imported_turns
    ):
        raise RefusedError(
            Code.INVALID_REQUEST, "Only a conversation that began a flow can be a test."
        )
    entries = (await backend.surveys.inbox_entries([id]))[id]
    beats = Past(conversation, transitions, entries, {}).beats()
    steps = [_action(beat, entries.get(beat.turn)) | _expectations(beat) for beat in beats]
    steps[0].pop("start")
    stubs = {
        call.place.node: StubResult.of(result).model_dump(exclude_defaults=True)
        for beat in beats
        for call, result in beat.results
        if call.kind in ("tool", "webhook", "think", "extract")
    }
    case = {
        "name": name,
        "locale": conversation.locale,
        "timezone": conversation.timezone,
        "now": beats[0].at.isoformat(timespec="seconds"),
        "slots": conversation.starting_flows.slots | first.values,
        "stubs": stubs,
        "steps": steps,
    }
    return first.flow.id, as_yaml(
        {"flow": first.flow.id, "cases": [{k: v for k, v in case.items() if v}]}
    )


def _action(beat: Beat, entry: Message | None) -> dict[str, Any]:
    match beat.event:
        case Started(flow=flow):
            return {"start": flow.id}
        case Answered() if entry:
            return {"attach": entry.files[0].name} if entry.files else {"say": entry.content}
        case Amended() if entry:
            return {"say": entry.content}
        case Decided(approved=approved):
            return {"decide": "approve" if approved else "reject"}
        case Resumed(values=values):
            return {"resume": values}
        case HandedBack():
            return {"hand_back": True}
        case TimeUp():
            return {"wait": "next"}
    raise RefusedError(
        Code.INVALID_REQUEST, f"Turn {beat.turn} has a step that a test cannot take."
    )


def _expectations(beat: Beat) -> dict[str, Any]:
    place, parked = beat.after.waiting_at, beat.after.parked
    written = {write.slot for transition in beat.transitions for write in transition.writes}
    expected = {
        "node": place and place.node,
        "slots": {
            n: v for n in sorted(written) if not isinstance(v := beat.after.slots.get(n), dict)
        },
        "guess": {run.guessed: run.guess for run in beat.after.runs[-1:] if run.guessed},
        "waiting": parked and parked.kind,
        "outcome": next((ending.outcome for ending in endings_of(beat.transitions)), None),
    }
    return {key: value for key, value in expected.items() if value}
