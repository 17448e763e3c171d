"""Questions about a flow's shape."""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from turnkeeper.flows.definition import Flow


def closure(starts: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> set[str]:
    found, pending = set(), list(starts)
    while pending:
        if (item := pending.pop()) not in found:
            found.add(item)
            pending += neighbours(item)
    return found


def reachable(flow: Flow, starts: Iterable[str], stopping_at: Container[str] = ()) -> set[str]:
    """The nodes in `stopping_at` are included, but not followed."""
    edges = {id: node.edges().values() for id, node in flow.nodes.items()}
    return closure(starts, lambda id: () if id in stopping_at else edges[id])


def must_ask(flow: Flow, start: str, slot: str) -> bool:
    """Whether every way from `start` to an end passes a question for `slot`."""
    questions = {id for id, question in flow.questions() if question.slot == slot}
    reached = reachable(flow, [start], stopping_at=questions)
    return not any(flow.nodes[id].ends_with for id in reached)


def in_order(flow: Flow) -> list[str]:
    """Each node before those that it leads to, as far as loops allow."""
    finished: list[str] = []
    path, seen = [flow.start], {flow.start}
    while path:
        onward = reversed(flow.nodes[path[-1]].edges().values())
        if following := next((node for node in onward if node not in seen), None):
            seen.add(following)
            path.append(following)
        else:
            finished.append(path.pop())
    return finished[::-1]


def called_by(id: str, flows: Mapping[str, Flow]) -> set[str]:
    """Every flow that it may call, directly or not."""
    return closure(flows[id].callees(), lambda f: flows[f].callees() if f in flows else ())


def loop_inputs(flow: Flow) -> dict[str, set[str]]:
    """For each node of a loop that counts or collects, the slots that say which pass it is on."""
    reads = {id: node.reads(flow) for id, node in flow.nodes.items() if node.type == "set"}
    counters = [id for id in reads if not reads[id].isdisjoint(flow.nodes[id].writes().values())]
    edges = {id: node.edges().values() for id, node in flow.nodes.items() if counters}
    found: dict[str, set[str]] = {}
    for id in counters:
        if id not in found and id in (onward := closure(edges[id], edges.__getitem__)):
            loop = onward & leading_to(flow, [id])
            found |= dict.fromkeys(
                loop, set[str]().union(*(reads.get(member, ()) for member in loop))
            )
    return found


def leading_to(flow: Flow, targets: Iterable[str]) -> set[str]:
    sources: dict[str, list[str]] = {id: [] for id in flow.nodes}
    for id, node in flow.nodes.items():
        for target in node.edges().values():
            sources[target].append(id)
    return closure(targets, sources.__getitem__)
