"""Moving a run that is in flight to another version of its flow. Part of the machine."""

from collections.abc import Iterator

from turnkeeper.flows import expressions, graph, templates
from turnkeeper.flows.definition import Flow, Flows
from turnkeeper.flows.inputs import Moved
from turnkeeper.flows.refs import NodeRef
from turnkeeper.flows.state import FlowState, Passed, Run


def is_affected(run: Run, move: Moved) -> bool:
    return any(ref.id == move.flow.id and ref != move.flow for ref in run.pinned)


def obstacle(flows: Flows, state: FlowState, move: Moved) -> str | None:
    """Why the conversation has to stay on its version."""
    if state.effect:
        return f"It is in the middle of the step {state.effect.place.node!r}."
    affected = (run for run in state.runs if is_affected(run, move))
    return next((cause for run in affected for cause in _obstacles(flows, state, run, move)), None)


def moved(flows: Flows, state: FlowState, move: Moved) -> FlowState:
    if obstacle(flows, state, move):
        return state
    runs = tuple(_moved(flows, run, move) if is_affected(run, move) else run for run in state.runs)
    declared = (item for run in runs for ref in run.pinned for item in flows[ref].slots.items())
    hidden = {*state.hidden, *(name for name, slot in declared if slot.is_hidden)}
    return state.but(runs=runs, hidden=tuple(sorted(hidden)))


def _obstacles(flows: Flows, state: FlowState, run: Run, move: Moved) -> Iterator[str]:
    ref = next(ref for ref in run.pinned if ref.id == move.flow.id)
    old, new = flows[ref], flows[move.flow]
    for node in (place.node for place in (run.place, *run.callers) if place.flow == ref):
        if node not in new.nodes:
            yield f"It waits at {node!r}, which that version does not have."
        elif not _is_same_step(old, new, node):
            yield f"It waits at {node!r}, which is another kind of step in that version."
        elif lacking := _lacking(new, node, state) - _lacking(old, node, state):
            yield f"That version would go on from {node!r} without having {min(lacking)!r}."
    for name in sorted(state.slots.keys() & old.slots.keys() & new.slots.keys()):
        slot = new.slots[name]
        if slot != old.slots[name] and not expressions.with_choices(slot, state.slots).accepts(
            state.slots[name]
        ):
            yield f"Its value of {name!r} does not fit that version."
    for passed in run.undone:
        if passed.locks is not None and not _carries_over(flows, passed, move):
            yield f"That version could repeat what {passed.place.node!r} has done."


def _is_same_step(old: Flow, new: Flow, node: str) -> bool:
    return node in new.nodes and old.nodes[node].identity == new.nodes[node].identity


def _lacking(flow: Flow, start: str, state: FlowState) -> set[str]:
    """Slots that the steps from `start` on read, that are empty, and that none of them fills."""
    ahead = [flow.nodes[id] for id in graph.reachable(flow, [start])]
    read = templates.words_in(
        s for n in ahead for text in n.texts().values() for s in text.values()
    )
    for source in (source for node in ahead for source in node.expressions().values()):
        read |= expressions.names_in(source)
    filled = {name for node in ahead for name in node.writes().values()}
    return {name for name in read if name in flow.slots} - filled - set(state.slots)


def _carries_over(flows: Flows, passed: Passed, move: Moved) -> bool:
    new = flows[move.flow]
    own = [place for place in (*passed.callers, passed.place) if place.flow.id == move.flow.id]
    if not all(_is_same_step(flows[place.flow], new, place.node) for place in own):
        return False
    return passed.place not in own or passed.edge in new.nodes[passed.place.node].edges()


def _moved(flows: Flows, run: Run, move: Moved) -> Run:
    def place(old: NodeRef) -> NodeRef:
        return old.but(flow=move.flow) if old.flow.id == move.flow.id else old

    def entry(old: Passed) -> Passed:
        return old.but(place=place(old.place), callers=tuple(map(place, old.callers)))

    # Going back past a step that is gone could repeat its effect, so the trail begins after it.
    gone = (i for i, passed in enumerate(run.trail) if not _carries_over(flows, passed, move))
    pinned = {ref.id: ref for ref in run.pinned} | {move.flow.id: move.flow}
    after = run.but(
        later_guesses={},
        pinned=(*pinned.values(), *(ref for ref in move.callees if ref.id not in pinned)),
        place=place(run.place),
        callers=tuple(map(place, run.callers)),
        trail=tuple(map(entry, run.trail[max(gone, default=-1) + 1 :])),
        undone=tuple(entry(p) for p in run.undone if _carries_over(flows, p, move)),
    )
    reminds = getattr(flows[after.place.flow].nodes[after.place.node], "remind", None)
    return after if reminds else after.but(remind_at=None)
