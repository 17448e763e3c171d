"""Nodes that write to a slot of a type that they cannot fill."""

from collections.abc import Iterator, Mapping

from turnkeeper.base.problems import Finding, Location
from turnkeeper.flows.slots.base import Slot
from turnkeeper.flows.slots.file import FileSlot


def check_none_holds_a_file(
    writes: Mapping[tuple[str, ...], str], slots: Mapping[str, Slot], at: Location
) -> Iterator[Finding]:
    for keys, name in writes.items():
        if isinstance(slots.get(name), FileSlot):
            yield Finding((*at, *keys), f"Type error: {name!r} holds a file.", "Use another slot.")
