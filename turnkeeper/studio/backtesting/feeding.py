"""What a recorded input would have been, had the visitor been on the draft."""

from collections.abc import Sequence

from turnkeeper.flows import machine
from turnkeeper.flows.fields import SlotValue
from turnkeeper.flows.inputs import (
    Answered,
    Decided,
    FlowInput,
    HandedBack,
    Moved,
    Resumed,
    Started,
    TimeUp,
    Unscheduled,
)
from turnkeeper.flows.nodes.talking.question import Question
from turnkeeper.flows.nodes.waiting.wait import Wait
from turnkeeper.flows.refs import FlowRef, NodeRef
from turnkeeper.flows.running.ledger import askable_slots
from turnkeeper.studio.backtesting.naming import Stop
from turnkeeper.studio.backtesting.playing import Player, calls_in
from turnkeeper.studio.backtesting.record import PastInput
from turnkeeper.understanding import scenes
from turnkeeper.understanding.interpreter import interpret


def in_step(player: Player, past_input: PastInput, callees: tuple[FlowRef, ...]) -> FlowInput:
    """While the draft is where the record was. It may number its waits and schedules otherwise."""
    event, state, before = player.naming.input(past_input.event), player.state, past_input.before
    if isinstance(event, Started | Moved):
        known = {ref.id for ref in (event.flow, *event.callees)}
        event = event.but(callees=(*event.callees, *(r for r in callees if r.id not in known)))
    is_recalled = isinstance(event, Started) and event.recalled
    if isinstance(event, Started | Unscheduled) and event.schedule is not None and not is_recalled:
        pairs = zip(before.schedules, state.schedules, strict=False)
        return event.but(
            schedule=next((b.number for a, b in pairs if a.number == event.schedule), 0)
        )
    if isinstance(event, Decided | Resumed):
        for was, run in zip(before.runs, state.runs, strict=False):
            if was.parked and was.parked.number == event.wait and (parked := run.parked):
                is_late = parked.until and parked.until < past_input.at
                is_up = is_late and is_retimed(player, was.place, run.place)
                return TimeUp() if is_up else event.but(wait=parked.number)
    if isinstance(event, Started):
        return _reread_opening(player, past_input, event)
    return _reread(player, past_input, event) if isinstance(event, Answered) else event


def is_retimed(player: Player, was: NodeRef, now: NodeRef) -> bool:
    old, new = player.past.flows[was.flow].nodes[was.node], player.flows[now.flow].nodes[now.node]
    return getattr(old, "timeout", None) != getattr(new, "timeout", None)


def _reread(player: Player, past_input: PastInput, recorded: Answered) -> Answered:
    """The recorded reading, perhaps a model's, stands unless the draft reads it otherwise."""
    past, state = player.past, player.state
    entry = past.entries.get(past_input.turn)
    if recorded.outdated or not (entry and state.runs and past_input.before.runs):
        return recorded
    sides = (past.flows, past_input.before), (player.flows, state)
    old, new = (
        (askable_slots(flows, at), flow.commands, flow.command_synonyms)
        for flows, at in sides
        for flow in [flows[at.runs[-1].place.flow]]
    )
    if old == new:
        return recorded
    situation = scenes.situation_of(state, entry.at, past.conversation.locale)
    readings = (
        interpret(*scenes.current_scene(*side, entry.content, situation)).answered
        for side in reversed(sides)
    )
    # Reading is most of a backtest's time, so the old version reads only if the draft disagrees.
    now = next(readings)
    return recorded if now == recorded or now == player.naming.reply(next(readings)) else now


def _reread_opening(player: Player, past_input: PastInput, recorded: Started) -> Started:
    """The message that starts a flow can answer some of its questions."""
    past = player.past
    old, new = past.flows[recorded.flow], player.flows[recorded.flow]
    if (
        not (entry := past.entries.get(past_input.turn))
        or not entry.content
        or old.slots == new.slots
    ):
        return recorded
    situation = scenes.situation_of(player.state, entry.at, past.conversation.locale)
    readings = (
        interpret(*scenes.opening_scene(flow, entry.content, situation)).answered
        for flow in (new, old)
    )
    now = next(readings)
    reread = recorded.but(values=now.values, guesses=now.other_guesses)
    return recorded if reread == recorded or now == player.naming.reply(next(readings)) else reread


def from_anywhere(
    player: Player, past_inputs: Sequence[PastInput], reached: PastInput
) -> FlowInput | None:
    """Once the two have parted: whatever the record holds for the step that the draft is at."""
    state = player.state
    if state.effect:
        return player.result_from([*calls_in(past_inputs)], reached.at)[0]
    place = state.runs[-1].place
    node = player.flows[place.flow].node_of(state.runs[-1])
    if isinstance(node, Question):
        value = _last_held(player, node.slot, past_inputs)
        return None if value is None else Answered(values={node.slot: value})
    if isinstance(node, Wait):
        return TimeUp()
    for later in (one for one in past_inputs if one.at >= reached.at):
        event, then = player.naming.input(later.event), later.before.waiting_at
        is_here = then and player.naming.stop(then) == Stop.at(place)
        if is_here and isinstance(event, Decided | Resumed | TimeUp | HandedBack):
            if isinstance(event, Decided | Resumed) and state.parked:
                event = event.but(wait=state.parked.number)
            return event if machine.applies(state, event) else None
    return None


def _last_held(player: Player, slot: str, past_inputs: Sequence[PastInput]) -> SlotValue:
    held = (player.naming.values(one.after.slots) for one in reversed(past_inputs))
    return next((slots[slot] for slots in held if slot in slots), None)
