"""What the nodes that wait for something other than the visitor share."""

from __future__ import annotations

from abc import abstractmethod
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, ClassVar, Self

from pydantic import model_validator

from turnkeeper.base.records import Identifier
from turnkeeper.flows.fields import Duration
from turnkeeper.flows.inputs import TimeUp, Waking
from turnkeeper.flows.nodes.base import Node
from turnkeeper.flows.state import Parked, WaitKind
from turnkeeper.languages.locales import Localized

if TYPE_CHECKING:
    from turnkeeper.flows.running.ledger import Ledger


class Parking(Node):
    waits = True
    passed_again_in_silence = True
    decides_by_values = False
    diagram_shape = "{{{{{}}}}}"
    waits_for: ClassVar[WaitKind]

    say: Localized | None = None
    holding: Localized | None = None
    """The reply to whatever the visitor sends meanwhile."""

    @abstractmethod
    def deadline(self, ledger: Ledger) -> datetime | None: ...

    def enter(self, ledger: Ledger) -> bool:
        until = self.deadline(ledger)
        if self.say:
            ledger.speak()
        ledger.update(parked=Parked(number=ledger.next_number(), kind=self.waits_for, until=until))
        return False


class Expiring(Parking):
    timeout: Duration | None = None
    on_timeout: Identifier | None = None

    @model_validator(mode="after")
    def _check_timeout(self) -> Self:
        if bool(self.timeout) != bool(self.on_timeout):
            raise ValueError("has only one of timeout and on_timeout. Give it both, or neither")
        return self

    def deadline(self, ledger: Ledger) -> datetime | None:
        return ledger.now + timedelta(seconds=self.timeout) if self.timeout else None

    def wake(self, ledger: Ledger, event: Waking) -> bool:
        return isinstance(event, TimeUp) and ledger.leave("on_timeout")
