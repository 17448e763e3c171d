"""Mistakes in a flow that its schema cannot see. The machine relies on there being none."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from turnkeeper.core.flows import expressions, templates
from turnkeeper.core.flows.definition import Condition, End, Flow, Question, Say
from turnkeeper.core.project.problems import Finding, Location, choose_from


def check_flow(flow: Flow) -> Iterator[Finding]:
    if broken_edges := list(_check_edges(flow)):
        yield from broken_edges
    else:
        yield from _check_loops(flow)
    for node_id, node in flow.nodes.items():
        at = ("nodes", node_id)
        match node:
            case Question(slot=slot, ask=ask):
                yield from _check_slots_exist(flow, (*at, "slot"), {slot})
                yield from _check_template(flow, (*at, "ask"), ask)
            case Say(say=say) | End(say=str(say)):
                yield from _check_template(flow, (*at, "say"), say)
            case Condition(when=when):
                yield from _check_condition(flow, (*at, "when"), when)


def _check_edges(flow: Flow) -> Iterator[Finding]:
    edges: dict[Location, str] = {("start",): flow.start}
    for node_id, node in flow.nodes.items():
        edges |= {("nodes", node_id, label): target for label, target in node.edges().items()}
    for at, target in edges.items():
        if target not in flow.nodes:
            cause = f"{at[-1]!r} leads to {target!r}, which is not a node of this flow."
            yield Finding(at, cause, choose_from(target, flow.nodes))


def _check_loops(flow: Flow) -> Iterator[Finding]:
    without_waits = {
        node_id: node.edges().values()
        for node_id, node in flow.nodes.items()
        if not isinstance(node, Question)
    }
    try:
        TopologicalSorter(without_waits).prepare()
    except CycleError as error:
        loop = error.args[1][::-1]
        cause = f"The loop {' -> '.join(loop)} never waits for the visitor."
        yield Finding(("nodes", loop[0]), cause, "Put a question in it, or lead out of it.")


def _check_slots_exist(flow: Flow, at: Location, names: set[str]) -> Iterator[Finding]:
    for name in sorted(names - set(flow.slots)):
        remedy = choose_from(name, flow.slots) if flow.slots else "Declare it under 'slots'."
        yield Finding(at, f"{name!r} is not a slot of this flow.", remedy)


def _check_template(flow: Flow, at: Location, source: str) -> Iterator[Finding]:
    try:
        names = templates.names_in(source)
    except templates.TemplateError as error:
        yield Finding(at, f"The template is broken: {error}.", "Insert a slot like {{ email }}.")
        return
    yield from _check_slots_exist(flow, at, names)
    for name in sorted(names & set(flow.slots)):
        if flow.slots[name].private:
            cause = f"This would show visitors the private slot {name!r}."
            yield Finding(at, cause, "Leave it out, or remove 'private' from the slot.")


def _check_condition(flow: Flow, at: Location, source: str) -> Iterator[Finding]:
    try:
        if unknown := list(_check_slots_exist(flow, at, expressions.names_in(source))):
            yield from unknown
        else:
            examples = {name: slot.example() for name, slot in flow.slots.items()}
            expressions.check_types(source, examples)
    except expressions.ExpressionError as error:
        remedy = "Write it like: seats >= 50 && plan == 'Team'"
        yield Finding(at, f"The condition cannot be decided: {error}.", remedy)
