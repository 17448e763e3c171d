"""A conversation, written out as a flow test."""

from typing import Any

from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.conversations.messages import Message
from turnkeeper.conversations.privacy.disguising import Disguise, as_answer
from turnkeeper.conversations.privacy.lookup import personal_in
from turnkeeper.conversations.privacy.masking import without_credentials
from turnkeeper.conversations.state import Conversation, StubResult, Transition
from turnkeeper.conversations.storage.stores import ConversationStores
from turnkeeper.flows.inputs import (
    Abandoned,
    Amended,
    Answered,
    Decided,
    HandedBack,
    Resumed,
    Started,
    TimeUp,
)
from turnkeeper.flows.state import INCIDENTAL_EFFECTS
from turnkeeper.projects.yaml_source import as_yaml
from turnkeeper.studio.backtesting.record import Past, PastInput, endings_of

_WITH_VALUES = ("say", "attach", "resume", "slots", "guess")


async def as_flow_test(
    stores: ConversationStores, conversation: Conversation, name: str
) -> tuple[str, str]:
    """The flow's id, and the file. It expects nodes, slots and outcomes, so wording may change.

    A real visitor's personal values are replaced, since others read tests and files keep them.
    """
    id, sandbox = conversation.id, conversation.sandbox
    personal = await personal_in(stores, conversation)
    disguise = None if sandbox and sandbox.has_made_up_values else Disguise(personal)
    transitions: list[Transition] = (await stores.queries.flow_transitions([id]))[id]
    if (
        not (transitions and isinstance(first := transitions[0].input, Started))
        or conversation.imported_turns
    ):
        raise RefusedError(
            Code.INVALID_REQUEST, "Only a conversation that began a flow can be a test."
        )
    entries = (await stores.queries.inbox_entries([id]))[id]
    past_inputs = Past(conversation, transitions, entries, {}).past_inputs()
    steps = [
        _action(past_input, entries.get(past_input.turn)) | _expectations(past_input)
        for past_input in past_inputs
    ]
    stubs = _add_stubs(steps, past_inputs, disguise)
    given = conversation.starting_flows.slots | first.values
    if disguise:
        given = disguise.values(given)
        pairs = zip(past_inputs, steps, strict=True)
        steps = [
            s for b, step in pairs if (s := _disguised(step, b, entries.get(b.turn), disguise))
        ]
    steps[0].pop("start")
    metadata = disguise.json(conversation.metadata) if disguise else conversation.metadata
    case = {
        "name": name,
        "locale": conversation.locale,
        "timezone": conversation.timezone,
        "now": past_inputs[0].at.isoformat(timespec="seconds"),
        "visitor": {"metadata": metadata} if metadata else None,
        "slots": given,
        "stubs": stubs,
        "steps": steps,
    }
    case = without_credentials(case, id)
    return first.flow.id, as_yaml(
        {"flow": first.flow.id, "cases": [{k: v for k, v in case.items() if v}]}
    )


def _add_stubs(
    steps: list[dict[str, Any]], past_inputs: list[PastInput], disguise: Disguise | None
) -> dict[str, Any]:
    """Each effect's first result is the case's. A step whose result differs gets its own."""
    first: dict[str, Any] = {}
    latest: dict[str, Any] = {}
    for step, past_input in zip(steps, past_inputs, strict=True):
        for effect, result in past_input.results:
            if effect.kind not in INCIDENTAL_EFFECTS:
                shown = disguise.result(effect.place, result) if disguise else result
                stub = StubResult.of(shown).model_dump(exclude_defaults=True)
                first.setdefault(effect.name, stub)
                if latest.setdefault(effect.name, stub) != stub:
                    latest[effect.name] = step.setdefault("stubs", {})[effect.name] = stub
    return first


def _disguised(
    step: dict[str, Any], past_input: PastInput, entry: Message | None, disguise: Disguise
) -> dict[str, Any]:
    """Empty for a reply that only led up to a personal value, as a guess at one does."""
    shown = step | {k: disguise.json(step[k]) for k in step.keys() & {*_WITH_VALUES}}
    event = past_input.event.reply if isinstance(past_input.event, Amended) else past_input.event
    values = event.values if isinstance(event, Answered) else {}
    # What the flow itself works out is not made up, so it cannot be expected without showing it.
    expected = shown.pop("slots", {}).items()
    if slots := {name: v for name, v in expected if name in values or not disguise.hides(name)}:
        shown["slots"] = slots
    if not (entry and "say" in step):
        return shown
    is_hidden = disguise.hidden_whole(entry)
    if is_hidden and not values and not any(t.edges for t in past_input.transitions):
        return {}
    is_a_yes = any(disguise.hides(name) for name in values) and shown["say"] == step["say"]
    said = ", ".join(map(as_answer, disguise.values(values).values())) or "?"
    return shown | {"say": said} if is_hidden or is_a_yes else shown


def _action(past_input: PastInput, entry: Message | None) -> dict[str, Any]:
    match past_input.event:
        case TimeUp() | Started(schedule=int()):
            return {"wait": "next"}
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
        case Abandoned():
            return {"leave": True}
    raise RefusedError(
        Code.INVALID_REQUEST, f"Turn {past_input.turn} has a step that a test cannot take."
    )


def _expectations(past_input: PastInput) -> dict[str, Any]:
    place, parked = past_input.after.waiting_at, past_input.after.parked
    written = {write.slot for transition in past_input.transitions for write in transition.writes}
    expected = {
        "node": place and place.node,
        "slots": {
            n: v
            for n in sorted(written)
            if not isinstance(v := past_input.after.slots.get(n), dict)
        },
        "guess": {run.guessed: run.guess for run in past_input.after.runs[-1:] if run.guessed},
        "waiting": parked and parked.kind,
        "outcome": next((ending.outcome for ending in endings_of(past_input.transitions)), None),
    }
    return {key: value for key, value in expected.items() if value}
