"""What a node type tells the console's canvas, through `x-canvas` in the flow's JSON Schema."""

from dataclasses import asdict, dataclass
from typing import Any

from turnkeeper.flows.fields import SLOT_NAME_PATTERN


@dataclass(frozen=True, kw_only=True)
class OnCanvas:
    """Only what cannot be read from the node's fields. Keys are spelled as in a flow file."""

    icon: str
    """Any name from lucide.dev/icons."""
    purpose: str
    """Shown beside its name in the palette."""
    summary: tuple[str, ...]
    """The keys that its form begins with. The first that is set is shown on the step."""
    summary_fallback: tuple[str, ...] = ()
    """Shown on the step when none of those is set."""
    position: int = 500
    """The palette lists the lowest first."""
    new_slot: str | None = None
    """A new step comes with a slot of this type, which its `slot` key names."""
    takes_stubs: bool = False
    """It may have an effect that a test answers with a stub."""

    def schema_entry(
        self, properties: dict[str, Any], exits: tuple[str, ...], exit_maps: tuple[str, ...]
    ) -> dict[str, Any]:
        if unknown := {*self.summary, *self.summary_fallback, *exits, *exit_maps} - {*properties}:
            raise ValueError(f"{min(unknown)!r} is not a key of the node for {self.purpose!r}")
        slot_keys = [key for key, schema in properties.items() if _names_slots(schema)]
        return asdict(self) | {"exits": exits, "exit_maps": exit_maps, "slot_keys": slot_keys}


def _names_slots(schema: dict[str, Any]) -> bool:
    shapes = schema.get("anyOf", [schema])
    return any(shape.get("items", shape).get("pattern") == SLOT_NAME_PATTERN for shape in shapes)
