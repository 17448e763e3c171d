"""Mistakes that show only beside other flows and the available tools."""

import re
from collections.abc import Iterator, Mapping

from turnkeeper.base.problems import Finding, Location, choose_from
from turnkeeper.base.tool_names import NATIVE_GROUPS
from turnkeeper.flows import expressions, graph, nodes, templates
from turnkeeper.flows.definition import Flow
from turnkeeper.tools.interface import ToolSignature


def called_by(id: str, flows: Mapping[str, Flow]) -> set[str]:
    """Every flow that it may call, directly or not."""
    return graph.closure(flows[id].callees(), lambda f: flows[f].callees() if f in flows else ())


def check_links(
    id: str, flows: Mapping[str, Flow], tools: Mapping[str, ToolSignature]
) -> Iterator[Finding]:
    for node_id, node in flows[id].nodes.items():
        if isinstance(node, nodes.SubFlow):
            yield from _check_call(id, flows, ("nodes", node_id), node)
        elif isinstance(node, nodes.ToolNode):
            yield from _check_tool(tools, ("nodes", node_id), node)
        elif isinstance(node, nodes.ModelStep):
            yield from check_tool_names(node.tools, tools, ("nodes", node_id, "tools"))
    yield from _check_unset_slots(id, flows)


def _check_call(
    id: str, flows: Mapping[str, Flow], at: Location, node: nodes.SubFlow
) -> Iterator[Finding]:
    if node.flow not in flows:
        yield Finding(
            (*at, "flow"), f"There is no flows/{node.flow}.yaml.", choose_from(node.flow, flows)
        )
        return
    if id in {node.flow, *called_by(node.flow, flows)}:
        cause = f"Sub-flow cycle: calling {node.flow!r} leads back to {id!r}."
        yield Finding((*at, "flow"), cause, "Move the shared steps into a flow that both call.")
    callee = flows[node.flow]
    outcomes = sorted({end.outcome for end in callee.nodes.values() if isinstance(end, nodes.End)})
    for outcome in sorted(set(node.outcomes) - set(outcomes)):
        cause = f"{node.flow!r} never ends with the outcome {outcome!r}."
        yield Finding((*at, "outcomes", outcome), cause, choose_from(outcome, outcomes))
    for name, slot in flows[id].slots.items():
        if name in callee.slots and callee.slots[name].type != slot.type:
            cause = f"Type error: {name!r} is {callee.slots[name].type} in {node.flow!r}."
            yield Finding(("slots", name), cause, "Flows share slots: use one type, or two names.")


def check_tool_names(
    names: tuple[str, ...], tools: Mapping[str, ToolSignature], at: Location
) -> Iterator[Finding]:
    for index, name in enumerate(names):
        if name not in tools and name not in NATIVE_GROUPS:
            yield _unavailable(name, [*NATIVE_GROUPS, *tools], (*at, index))


def _unavailable(name: str, known: list[str], at: Location) -> Finding:
    remedy = "Define it with @tool in tools/, and start workers with --project."
    hint = f" {choose_from(name, known)}" if known else ""
    return Finding(at, f"The tool {name!r} is not available.", remedy + hint)


def _check_tool(
    tools: Mapping[str, ToolSignature], at: Location, node: nodes.ToolNode
) -> Iterator[Finding]:
    if node.tool not in tools:
        yield _unavailable(node.tool, list(tools), (*at, "tool"))
        return
    signature = tools[node.tool]
    known = (*signature.required, *signature.optional)
    if unknown := [name for name in node.args if name not in known]:
        remedy = choose_from(unknown[0], known) if known else "Remove it."
        yield Finding((*at, "args", unknown[0]), f"{node.tool} takes no {unknown[0]!r}.", remedy)
    elif missing := [name for name in signature.required if name not in node.args]:
        yield Finding((*at, "args"), f"{node.tool} needs {missing[0]!r}.", "Add it under 'args'.")
    if signature.needs_approval:
        cause = f"{node.tool} asks for approval only when a model calls it."
        yield Finding((*at, "tool"), cause, "See that an approval node comes first.", warning=True)


def _written_by(flow: Flow) -> set[str]:
    return {name for node in flow.nodes.values() for name in node.writes().values()}


def _check_unset_slots(id: str, flows: Mapping[str, Flow]) -> Iterator[Finding]:
    flow = flows[id]
    callers = [other for other in flows if id in called_by(other, flows)]
    family = {member for caller in callers for member in (caller, *called_by(caller, flows))}
    from_callers = {name for f in family - {id} if f in flows for name in _written_by(flows[f])}
    for name, slot in flow.slots.items():
        if not (slot.given or slot.writable or name in from_callers):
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
        node_id: [to for label, to in node.edges().items() if _leaves_unset(node, label)]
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


def _sets(node: nodes.Node, name: str, flows: Mapping[str, Flow]) -> bool:
    if isinstance(node, nodes.SubFlow) and node.flow in flows:
        members = (node.flow, *called_by(node.flow, flows))
        return any(name in _written_by(flows[member]) for member in members if member in flows)
    return name in node.writes().values()


def _leaves_unset(node: nodes.Node, label: str) -> bool:
    optional = node.optional if isinstance(node, nodes.Question) else node.type == "extract"
    return optional or label.startswith("on_")


def _unguarded_reads(flow: Flow, node_id: str, name: str) -> Iterator[Location]:
    node = flow.nodes[node_id]
    guard = re.compile(
        rf"\b{name}\s*[!=]=\s*null|\bif\s+(not\s+)?{name}\b|\b{name}\s*(\|\s*default|or)\b"
    )
    for key, source in node.expressions().items():
        # A webhook can send a null, a switch can take its default, and `extract` its failure edge.
        harmless = ("body", "remind", "on", *["from"] * ("on_error" in node.edges()))
        null_is_fine = source.strip() == name and key[0] in harmless
        if name in expressions.names_in(source) and not (null_is_fine or guard.search(source)):
            yield ("nodes", node_id, *key)
    for key, texts in node.texts().items():
        unguarded = (source for source in texts.values() if not guard.search(source))
        if any(name in templates.names_in(source) for source in unguarded):
            yield ("nodes", node_id, *key)
