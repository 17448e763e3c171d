"""What a node's effect can do in the world. An activity supplies it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Literal, Protocol

from turnkeeper.base.deliveries import Delivery
from turnkeeper.base.exchanges import Exchange, Request
from turnkeeper.flows.computing.scope import Scope
from turnkeeper.flows.fields import SlotValue
from turnkeeper.flows.inputs import Returned
from turnkeeper.flows.state import Effect

if TYPE_CHECKING:
    from turnkeeper.flows.slots.base import Slot

Repetition = Literal["harmless", "deduplicated", "never"]
"""Whether an effect may be tried again after a crash. `deduplicated`: its receiver drops a second
one by its key. `never`: its outcome is then unknown, and an operator is told."""


class Outside(Protocol):
    conversation_id: str
    effect: Effect
    attempt: int
    """Counted from 1, across lost workers."""

    @property
    def scope(self) -> Scope: ...

    @property
    def into(self) -> Slot | None:
        """The slot that the result is for."""

    def variable(self, name: str) -> str | None:
        """From the worker's environment."""

    def is_safe_to_repeat(self, tool: str) -> bool | None:
        """None if this worker does not have the tool."""

    async def run_tool(
        self, name: str, arguments: Mapping[str, SlotValue], sites: Sequence[str] = ()
    ) -> Returned: ...

    async def post(self, url: str, secret: str, body: str, seconds: float) -> Delivery:
        """Signed, and under the effect's idempotency key."""

    async def send(self, connection: str, request: Request) -> Exchange:
        """Once, and under the effect's idempotency key."""

    async def wait_to_retry(self, retries: int, seconds: float | None) -> bool:
        """Count a failure, and pause. False, at once, if there is to be no further try."""

    async def read_slots(self, file_id: str, names: Sequence[str]) -> Returned:
        """Values for those of the slots that are empty, from a file in the conversation."""
