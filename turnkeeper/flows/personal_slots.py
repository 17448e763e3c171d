"""Which of a flow's slots hold personal values."""

from collections.abc import Iterable

from turnkeeper.flows.definition import Flow


def is_pii(slot: str) -> bool:
    return slot.lower().startswith("pii_")


def personal_slots(flows: Iterable[Flow]) -> set[str]:
    return {n for flow in flows for n, slot in flow.slots.items() if is_pii(n) or slot.private}
