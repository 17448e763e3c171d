"""Mistakes within one flow that its schema cannot see. The machine relies on there being none."""

from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter

from turnkeeper.base.problems import Finding, Location, choose_from
from turnkeeper.flows import expressions, graph, templates
from turnkeeper.flows.definition import Flow
from turnkeeper.flows.nodes.base import Node
from turnkeeper.flows.slots.json_value import JsonSlot
from turnkeeper.languages.phrases import PHRASE_VARIABLES

_CEL_REMEDY = "Write it like: seats >= 50 && plan == 'Team'. Text needs its own quotes."


def check_flow(flow: Flow) -> Iterator[Finding]:
    yield from list(_check_edges(flow)) or list(_check_loops(flow)) or _check_paths(flow)
    for name, slot in flow.slots.items():
        for key, source in slot.expressions().items():
            yield from _check_expression(flow, ("slots", name, key), source)
    for phrase, texts in flow.wording.items():
        yield from _check_texts(flow, ("wording", phrase), texts, PHRASE_VARIABLES)
    for node_id, node in flow.nodes.items():
        yield from _check_node(flow, ("nodes", node_id), node)


def _check_node(flow: Flow, at: Location, node: Node) -> Iterator[Finding]:
    for key, name in node.writes().items():
        yield from _check_slots_exist(flow, (*at, *key), {name})
    for key, texts in node.texts().items():
        extra = PHRASE_VARIABLES if key[0] in ("retry", "why", "holding", "remind") else frozenset()
        yield from _check_texts(flow, (*at, *key), texts, extra)
    for key, source in node.expressions().items():
        yield from _check_expression(flow, (*at, *key), source, node)
    yield from node.check(flow, at)


def _check_edges(flow: Flow) -> Iterator[Finding]:
    edges: dict[Location, str] = {("start",): flow.start}
    for node_id, node in flow.nodes.items():
        for label, target in node.edges().items():
            edges["nodes", node_id, *label.split(".", 1)] = target
    for at, target in edges.items():
        if target not in flow.nodes:
            cause = f"{at[-1]!r} leads to {target!r}, which is not a node of this flow."
            yield Finding(at, cause, choose_from(target, flow.nodes))


def _check_loops(flow: Flow) -> Iterator[Finding]:
    # A wait that fails has not waited.
    without_waits = {
        node_id: [to for label, to in node.edges().items() if not node.waits or label == "on_error"]
        for node_id, node in flow.nodes.items()
    }
    try:
        TopologicalSorter(without_waits).prepare()
    except CycleError as error:
        loop = error.args[1][::-1]
        cause = f"The loop {' -> '.join(loop)} never waits."
        yield Finding(("nodes", loop[0]), cause, "Put a question or a wait in it, or lead out.")


def _check_paths(flow: Flow) -> Iterator[Finding]:
    reached = graph.reachable(flow, [flow.start])
    sources: dict[str, list[str]] = {id: [] for id in flow.nodes}
    for id, node in flow.nodes.items():
        for target in node.edges().values():
            sources[target].append(id)
    ends = [id for id, node in flow.nodes.items() if node.ends_with]
    finishing = graph.closure(ends, sources.__getitem__)
    if trapped := [id for id in flow.nodes if id in reached - finishing]:
        cause = f"{trapped[-1]!r} is a dead end: no path from it reaches an end node."
        yield Finding(("nodes", trapped[-1]), cause, "Lead out of the loop, to a node of type end.")
    for id in flow.nodes:
        if id not in reached and not trapped:
            cause = f"{id!r} is unreachable: no path from the start leads to it."
            yield Finding(("nodes", id), cause, "Lead to it from another node, or remove it.")


def _check_slots_exist(flow: Flow, at: Location, names: set[str]) -> Iterator[Finding]:
    for name in sorted(names - set(flow.slots)):
        remedy = choose_from(name, flow.slots) if flow.slots else "Declare it under 'slots'."
        if at[-1] == "value" or at[-2] in ("args", "body"):
            remedy += f""" For the text itself, write "'{name}'"."""
        yield Finding(at, f"{name!r} is not a slot of this flow.", remedy)


def _check_texts(
    flow: Flow, at: Location, texts: dict[str, str], extra: frozenset[str]
) -> Iterator[Finding]:
    for locale, source in texts.items():
        try:
            names = templates.names_in(source) - extra
        except templates.TemplateError as error:
            remedy = "Insert a slot like {{ email }}."
            yield Finding((*at, locale), f"The template is broken: {error}.", remedy)
            continue
        yield from _check_slots_exist(flow, (*at, locale), names)
        for name in sorted(names & set(flow.slots)):
            if flow.slots[name].private and at[-1] != "request":
                cause = f"This would show visitors the private slot {name!r}."
                yield Finding(at, cause, "Leave it out, or remove 'private' from the slot.")


def _check_expression(
    flow: Flow, at: Location, source: str, node: Node | None = None
) -> Iterator[Finding]:
    """Tries it on made-up values, ignoring errors that other values might not cause."""
    examples = {name: slot.example() for name, slot in flow.slots.items()}
    try:
        names = expressions.names_in(source)
        if unknown := list(_check_slots_exist(flow, at, names)):
            yield from unknown
        elif any(isinstance(flow.slots[name], JsonSlot) for name in names):
            return
        else:
            value = expressions.evaluate(source, examples)
            yield from node.check_value(flow, at, value) if node else ()
    except expressions.ExpressionError as error:
        if error.certain:
            yield Finding(
                at, f"The expression has a type error or is broken: {error}.", _CEL_REMEDY
            )
