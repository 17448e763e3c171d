"""Mistakes that show only beside other flows and the available tools."""

import re
from collections.abc import Iterator, Mapping

from turnkeeper.base.problems import Finding, Location
from turnkeeper.flows import graph
from turnkeeper.flows.checks.sources import located
from turnkeeper.flows.computing import expressions, templates
from turnkeeper.flows.definition import Flow
from turnkeeper.flows.graph import called_by
from turnkeeper.flows.nodes.base import Node
from turnkeeper.tools.interface import ToolSignature


def check_links(
    id: str, flows: Mapping[str, Flow], tools: Mapping[str, ToolSignature]
) -> Iterator[Finding]:
    for node_id, node in flows[id].nodes.items():
        yield from node.check_links(id, flows, tools, ("nodes", node_id))
    for name, slot in flows[id].slots.items():
        for index, rule in enumerate(slot.rules):
            at = "slots", name, "validate", index
            yield from rule.action.check_action(tools, at) if rule.action else ()
    yield from _check_unset_slots(id, flows)


def _written_by(flow: Flow) -> set[str]:
    return {name for node in flow.nodes.values() for name in node.writes().values()}


def _check_unset_slots(id: str, flows: Mapping[str, Flow]) -> Iterator[Finding]:
    flow = flows[id]
    callers = [other for other in flows if id in called_by(other, flows)]
    family = {member for caller in callers for member in (caller, *called_by(caller, flows))}
    from_callers = {name for f in family - {id} if f in flows for name in _written_by(flows[f])}
    handing = (node for other in flows.values() for node in other.nodes.values())
    from_callers.update(*(node.hands_on().get(id, ()) for node in handing))
    for name, slot in flow.slots.items():
        if not (slot.outlives_runs or slot.writable or name in from_callers):
            yield from _check_unset_slot(id, flows, name)


def _check_unset_slot(id: str, flows: Mapping[str, Flow], name: str) -> Iterator[Finding]:
    flow = flows[id]
    reads = [read for node_id in flow.nodes for read in _unguarded_reads(flow, node_id, name)]
    if not reads:
        return
    setters = {node_id: node for node_id, node in flow.nodes.items() if _sets(node, name, flows)}
    after_setting = graph.reachable(
        flow, (to for n in setters.values() for to in n.edges().values())
    )
    # The edges by which a node that sets the slot can be left without having set it.
    leaks = {
        node_id: [to for label, to in node.edges().items() if node.leaves_unset(label)]
        for node_id, node in setters.items()
    }
    maybe_unset = graph.closure(
        [flow.start], lambda n: leaks.get(n, flow.nodes[n].edges().values())
    )
    for at in reads:
        if at[1] not in after_setting:
            cause = f"{name!r} is unset here: no earlier node sets it."
            yield Finding(at, cause, "Ask for it first, or mark the slot 'given: true'.")
        elif at[1] in maybe_unset:
            cause = f"{name!r} is unset on some paths to this node."
            remedy = f"Guard it, with '{name} != null' or '{{% if {name} %}}'."
            yield Finding(at, cause, remedy, warning=True)


def _sets(node: Node, name: str, flows: Mapping[str, Flow]) -> bool:
    if node.callee and node.callee in flows and node.shares_slots_with_callee:
        members = (node.callee, *called_by(node.callee, flows))
        return any(name in _written_by(flows[member]) for member in members if member in flows)
    return name in node.writes().values()


def _unguarded_reads(flow: Flow, node_id: str, name: str) -> Iterator[Location]:
    node = flow.nodes[node_id]
    guard = re.compile(
        rf"\b{name}\s*[!=]=\s*null|\bif\s+(not\s+)?{name}\b|\b{name}\s*(\|\s*default|or)\b"
    )
    for key, source in node.expressions().items():
        null_is_fine = source.strip() == name and node.takes_null(key)
        if name in expressions.names_in(source) and not (null_is_fine or guard.search(source)):
            yield located(("nodes", node_id), key)
    for key, texts in node.texts().items():
        unguarded = (source for source in texts.values() if not guard.search(source))
        if any(name in templates.names_in(source) for source in unguarded):
            yield located(("nodes", node_id), key)
