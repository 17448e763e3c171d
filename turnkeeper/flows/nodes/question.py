"""Ask the visitor, and wait. `running.replies` takes the reply."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, model_validator

from turnkeeper.base.problems import Finding, Location
from turnkeeper.base.records import Authored, Identifier
from turnkeeper.flows.expressions import ExpressionError
from turnkeeper.flows.fields import Duration, SlotName
from turnkeeper.flows.inputs import Returned, TimeUp, Waking
from turnkeeper.flows.nodes.base import Keys, Node, NodeError
from turnkeeper.flows.nodes.canvas import OnCanvas
from turnkeeper.flows.outside import Outside, Repetition
from turnkeeper.flows.slots.base import SlotValue
from turnkeeper.flows.slots.boolean import BooleanSlot
from turnkeeper.flows.slots.choice import ChoiceSlot
from turnkeeper.flows.slots.json_value import JsonSlot
from turnkeeper.flows.state import Passed
from turnkeeper.flows.webhook_targets import WebhookTarget
from turnkeeper.languages.locales import Localized, pick
from turnkeeper.languages.phrases import PhraseName

if TYPE_CHECKING:
    from turnkeeper.flows.definition import Flow
    from turnkeeper.flows.running.ledger import Ledger


class Reminder(Authored):
    after: Duration
    say: Localized | None = None
    times: int = Field(1, ge=1, le=20)
    webhook: WebhookTarget | None = None


class Question(Node):
    canvas = OnCanvas(
        icon="circle-question-mark",
        purpose="Ask, and keep the answer",
        summary=("ask",),
        summary_fallback=("instruction",),
        position=10,
        new_slot="text",
    )
    edge_keys = ("next", "on_exhausted")
    waits = True
    decides_by_values = False
    diagram_shape = "[/{}/]"

    type: Literal["question"]
    slot: SlotName
    ask: Localized | None = None
    instruction: Localized | None = None
    """Has the model word the question. `ask` is then what is sent if the model fails."""
    quick_replies: tuple[Localized, ...] | None = Field(None, max_length=20)
    optional: bool = False
    confirm: bool = False
    """Asked again after any correction."""
    retry: Localized | None = None
    why: Localized | None = None
    """The answer to a visitor who asks why this is needed."""
    max_retries: int | None = Field(None, ge=0, le=100)
    remind: Reminder | None = None
    next: Identifier
    on_exhausted: Identifier | None = None

    @model_validator(mode="after")
    def _check_wording(self) -> Self:
        if not (self.ask or self.instruction):
            raise ValueError("has nothing to ask. Add 'ask' or 'instruction'")
        return self

    @property
    def retry_limit(self) -> int | None:
        return 2 if self.max_retries is None and self.on_exhausted else self.max_retries

    def expressions(self) -> dict[Keys, str]:
        body = self.remind and self.remind.webhook and self.remind.webhook.body
        return {("remind", "webhook", "body", key): source for key, source in (body or {}).items()}

    def texts(self) -> dict[Keys, dict[str, str]]:
        say = self.remind and self.remind.say
        return super().texts() | ({("remind", "say"): say} if say else {})

    def reads(self, flow: Flow) -> set[str]:
        if self.confirm:
            return self.all_other_slots(flow)
        # "Book 8 seats?" is another question once the seats change. "Your email, Ana?" is not.
        asks_about = isinstance(flow.slots[self.slot], BooleanSlot)
        return self.slots_in_texts(flow) - {self.slot} if asks_about else set()

    @property
    def identity(self) -> tuple[str, ...]:
        return self.type, self.slot

    @property
    def gist(self) -> str:
        return pick(self.ask or self.instruction or {}, "en")

    def check(self, flow: Flow, at: Location) -> Iterator[Finding]:
        if isinstance(flow.slots.get(self.slot), JsonSlot):
            yield Finding((*at, "slot"), "A visitor cannot be asked for JSON.", "Use another slot.")

    def takes_null(self, keys: Keys) -> bool:
        return True

    def leaves_unset(self, edge: str) -> bool:
        return self.optional or super().leaves_unset(edge)

    def enter(self, ledger: Ledger) -> bool:
        slot = ledger.slot(self.slot)
        if isinstance(slot, ChoiceSlot) and not slot.choices:
            raise NodeError(f"there is nothing to choose from for {self.slot!r}")
        # A yes that the slot holds from elsewhere was no yes to this.
        must_ask = self.confirm and isinstance(slot, BooleanSlot)
        is_filled = self.slot in ledger.run.offered and slot.accepts(ledger.slots.get(self.slot))
        if is_filled and not must_ask:
            self.leave(ledger)
        elif not ledger.pass_as_before():
            self.put_again(ledger)
            return False
        return True

    def leave(self, ledger: Ledger, edge: str = "next") -> None:
        run = ledger.run
        ledger.update(offered=tuple(name for name in run.offered if name != self.slot))
        ledger.leave(edge, {} if self.slot in run.given else {self.slot: None})

    def put_again(self, ledger: Ledger) -> None:
        ledger.drop_guess()
        later = dict(ledger.run.later_guesses)
        guess = later.pop(self.slot, None)
        ledger.update(later_guesses=later)
        if ledger.slot(self.slot).accepts(guess):
            self.put_guess(ledger, self.slot, guess, "guess_other")
        else:
            self._put(ledger)

    def resume(self, ledger: Ledger) -> None:
        """After an interruption. A guess that was waiting still does."""
        run = ledger.run
        if isinstance(run.guess, bool | None):
            self.put_again(ledger)
        else:
            self.put_guess(ledger, run.guessed or self.slot, run.guess, "guess_other")

    def put_guess(self, ledger: Ledger, name: str, guess: SlotValue, phrase: PhraseName) -> None:
        ledger.update(guess=guess, guessed=name)
        if isinstance(guess, bool):
            # Nobody could tell what a yes to "Did you mean No?" means.
            ledger.speak("yes_or_no", about=name)
            self._put(ledger)
        else:
            self._set_reminder(ledger)
            ledger.speak(phrase, about=name)

    def take_result(self, ledger: Ledger, result: Returned) -> bool:
        if result.status != "ok":
            ledger.speak()
        return False

    def wake(self, ledger: Ledger, event: Waking) -> bool:
        if isinstance(event, TimeUp) and not ledger.run.parked:
            self._remind(ledger)
            return False
        if isinstance(event, TimeUp):
            ledger.speak("person_absent")
        ledger.update(parked=None)
        self.put_again(ledger)
        return False

    def still_holds(self, ledger: Ledger, passed: Passed) -> bool:
        if passed.asked != self.slot or passed.inputs != ledger.inputs_digest():
            return False
        value, same_node = passed.values[self.slot], ledger.is_at(passed)
        # An answer serves any question for its slot; a skip serves only the one that was skipped.
        if value is None or passed.edge != "next":
            return same_node and (self.optional or passed.edge != "next")
        return ledger.slot(self.slot).accepts(value) and (same_node or not passed.inputs)

    async def perform(self, outside: Outside) -> Returned:
        assert self.remind and self.remind.webhook  # noqa: PT018 - narrows the types
        return await self.remind.webhook.send(outside)

    def repetition(self, outside: Outside) -> Repetition:
        return "deduplicated"

    def _put(self, ledger: Ledger) -> None:
        self._set_reminder(ledger)
        if self.instruction:
            ledger.request("speak")
        else:
            ledger.speak()

    def _set_reminder(self, ledger: Ledger) -> None:
        if self.remind:
            ledger.update(remind_at=ledger.now + timedelta(seconds=self.remind.after), reminders=0)

    def _remind(self, ledger: Ledger) -> None:
        assert self.remind
        sent, again = ledger.run.reminders + 1, ledger.now + timedelta(seconds=self.remind.after)
        ledger.drop_guess()
        ledger.update(reminders=sent, remind_at=again if sent < self.remind.times else None)
        ledger.speak("reminder")
        ledger.speak()
        if self.remind.webhook:
            # A reminder is a courtesy. If its data cannot be worked out, the question still stands.
            with suppress(ExpressionError):
                ledger.request("reminder", self.remind.webhook.data(ledger))
