"""Send a message, and go on."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal, Self

from pydantic import model_validator

from turnkeeper.base.records import Identifier
from turnkeeper.flows.inputs import Returned
from turnkeeper.flows.nodes.base import Node
from turnkeeper.flows.nodes.canvas import OnCanvas
from turnkeeper.languages.locales import Localized

if TYPE_CHECKING:
    from turnkeeper.flows.running.ledger import Ledger


class Say(Node):
    canvas = OnCanvas(
        icon="message-square",
        purpose="Send a message",
        summary=("say",),
        summary_fallback=("instruction",),
        position=20,
    )
    passed_again_in_silence = True
    decides_by_values = False
    relies_on_what_it_reads = False

    type: Literal["say"]
    say: Localized | None = None
    instruction: Localized | None = None
    next: Identifier

    @model_validator(mode="after")
    def _check_wording(self) -> Self:
        if not (self.say or self.instruction):
            raise ValueError("has nothing to say. Add 'say' or 'instruction'")
        return self

    def enter(self, ledger: Ledger) -> bool:
        if self.instruction:
            ledger.request("speak")
            return False
        ledger.speak()
        return ledger.leave("next")

    def take_result(self, ledger: Ledger, result: Returned) -> bool:
        if result.status != "ok" and self.say:
            ledger.speak()
        return ledger.leave("next")
