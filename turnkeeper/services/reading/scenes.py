"""What a reply is read against, taken from the machine's state."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from zoneinfo import ZoneInfo

from turnkeeper.core.files import FileInfo
from turnkeeper.core.flows import templates
from turnkeeper.core.flows.definition import Flow, Flows
from turnkeeper.core.flows.fields import pick
from turnkeeper.core.flows.inputs import Values
from turnkeeper.core.flows.ledger import askable_slots
from turnkeeper.core.flows.nodes import Question
from turnkeeper.core.flows.state import FlowState
from turnkeeper.services.reading.picker import Scene
from turnkeeper.services.reading.reply import Reply, Situation


def situation_of(state: FlowState, at: datetime, locale: str | None) -> Situation:
    """`at` is when the visitor wrote, which is what their "tomorrow" counts from."""
    return Situation(at.astimezone(ZoneInfo(state.timezone)), locale)


def opening_scene(flow: Flow, text: str, situation: Situation) -> tuple[Scene, Reply]:
    """For the message that triggers a flow. Its trigger's own words need no explaining."""
    slots = {question.slot: flow.slots[question.slot] for question in flow.questions().values()}
    trigger = " ".join(flow.trigger.texts) if flow.trigger else ""
    return Scene(flow, slots), Reply(text, situation, trigger)


def current_scene(
    flows: Flows, state: FlowState, text: str, situation: Situation
) -> tuple[Scene, Reply]:
    run = state.runs[-1]
    flow = flows[run.place.flow]
    node = flow.nodes[run.place.node]
    if not isinstance(node, Question):
        return Scene(flow, {}), Reply(text, situation)
    asked = reversed(dict.fromkeys(p.asked for p in reversed(run.trail) if p.asked))
    answered = {name: state.slots.get(name) for name in asked if name != node.slot}
    question = pick(node.ask or node.instruction or {}, situation.locale)
    with suppress(templates.TemplateError):
        question = templates.render(question, state.public_slots)
    scene = Scene(flow, askable_slots(flows, state), node.slot, answered, run.guess)
    return scene, Reply(text, situation, question + " (confirm)" * node.confirm)


def files_for(scene: Scene, files: Iterable[FileInfo], held: Values) -> Values:
    """Each file goes to the first file slot that takes it: the one asked for, then empty ones."""
    empty = (name for name in scene.slots if name not in held)
    names = [n for n in (scene.asked, *empty) if n and scene.slots[n].type == "file"]
    values: Values = {}
    for value in (file.as_slot() for file in files):
        if name := next(
            (n for n in names if n not in values and scene.slots[n].accepts(value)), None
        ):
            values[name] = value
    return values
