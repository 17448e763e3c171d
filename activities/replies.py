"""One step of a model's answer, in a plain turn or for a flow: store it once, commit, announce."""

import asyncio
from datetime import timedelta

from temporalio import activity

from activities.answering import Attempt
from activities.attempts import stop_was_requested, waiting_out_outages
from activities.tool_calls import cancel_unfinished
from turnkeeper.adapters.environment import with_overrides
from turnkeeper.core import calls, context, events
from turnkeeper.core.flows import expressions
from turnkeeper.core.flows.inputs import Offer, Returned
from turnkeeper.core.flows.nodes import ModelStep
from turnkeeper.core.flows.state import FlowState
from turnkeeper.core.messages import Message
from turnkeeper.core.records import Wait
from turnkeeper.core.work import PendingCall, Work
from turnkeeper.services import allowances, transcript
from turnkeeper.services.backend import Backend
from turnkeeper.services.reading.by_model import value_in_answer
from turnkeeper.services.reading.scenes import situation_of
from turnkeeper.services.toolbox import Toolbox
from turnkeeper.services.understanding import Understanding


class Replies:
    def __init__(self, backend: Backend, toolbox: Toolbox) -> None:
        self._backend = backend
        self._toolbox = toolbox

    @activity.defn(name=calls.REPLY)
    async def reply(self, request: calls.ReplyRequest) -> calls.ReplyResult:
        backend = self._backend
        conversation, messages, catalog = await asyncio.gather(
            backend.conversations.get(request.conversation),
            backend.messages.of_turn(request.conversation, request.number, request.first_step),
            backend.definitions.catalog(),
        )
        stored = next((m for m in messages if m.step == request.first_step), None)
        offers: tuple[Offer, ...] = ()
        if request.begins and not stored and (messages[0].starts or not request.stopped):
            flows = request.state.flows
            understanding = Understanding(backend, catalog, conversation, flows, messages[0])
            decided = await understanding.outside_a_flow()
            if not isinstance(decided, tuple):
                return calls.ReplyResult(started=decided)
            offers = decided
        if request.stopped and request.state.work:
            await cancel_unfinished(backend, request)
        attempt = Attempt(backend, self._toolbox, request, conversation, catalog)
        answer = stored or (attempt.offer(offers) if offers else await attempt.answer())
        if isinstance(answer, calls.RetryLater):
            return calls.ReplyResult(retry=answer)
        settling = asyncio.ensure_future(self._settle(attempt, answer))
        try:
            return calls.ReplyResult(replied=await asyncio.shield(settling))
        except asyncio.CancelledError:
            # A stop that comes once the answer is whole is too late to change it.
            if stop_was_requested():
                return calls.ReplyResult(replied=await settling)
            settling.cancel()
            raise

    @waiting_out_outages
    async def _settle(self, attempt: Attempt, answer: Message) -> calls.Replied:
        backend, request, conversation = self._backend, attempt.request, attempt.conversation
        stored = await backend.messages.add_answer(answer)
        transition = request.transition(
            "reply",
            stored.at,
            state=request.state_after([stored], *await self._after(attempt, stored), stored.at),
        )
        committed = await backend.conversations.commit(transition)
        work, agent = committed.state.work, stored.agent or conversation.name
        if work and work.parked:
            await self._ask_for_approvals(work, stored, sandbox=conversation.sandbox is not None)
        ending = await transcript.ending(backend, conversation, request, committed, [stored], agent)
        hands_over = [events.finished(agent)] * bool(work and not work.calls)
        await attempt.live.announce(stored, hands_over + ending)
        if conversation.payer and not stored.offers:
            answer_key = f"{conversation.id}:{stored.id}"
            await allowances.spend_tokens(
                backend.streams.counters, conversation.payer, answer_key, _tokens(stored)
            )
        answered = stored.status in ("complete", "truncated") and not (work or stored.offers)
        untitled = not (request.state.flows.call or conversation.title)
        settings = attempt.settings.conversations
        return calls.Replied(
            state=committed.state,
            wants_title=answered and untitled and settings.auto_title,
            wants_summary=answered and attempt.crowded and settings.auto_summary,
        )

    async def _after(self, attempt: Attempt, stored: Message) -> tuple[FlowState, Work | None]:
        """From the stored message alone, which may be another attempt's."""
        flows, work = attempt.request.state.flows, attempt.request.state.work
        flows = flows.but(offers=stored.offers)
        work = work or Work(agents=(), since=stored.place)
        if stored.tool_calls:
            pending = tuple(
                PendingCall(
                    number=number,
                    name="a faulty call" if call.problem else call.name,
                    verdict="waiting" if call.needs_approval else "run",
                )
                for number, call in enumerate(stored.tool_calls, flows.counter + 1)
            )
            patience = with_overrides(attempt.catalog.settings).tools.approval_seconds
            return flows.but(counter=pending[-1].number), work.but(
                agents=stored.lineup,
                rounds=work.rounds + 1,
                asked_at=stored.place,
                calls=pending,
                until=stored.at + timedelta(seconds=patience),
            )
        if flows.call:
            returned = await self._for_flow(attempt, stored)
            return flows.but(call=flows.call.but(returned=returned)), None
        goes_on = stored.lineup[1:] and stored.status in ("complete", "truncated")
        return flows, Work(agents=stored.lineup[1:], since=work.since) if goes_on else None

    async def _for_flow(self, attempt: Attempt, stored: Message) -> Returned:
        state = attempt.request.state
        assert state.flows.call
        if stored.status == "stopped":
            return Returned(status="stopped")
        if stored.status == "failed":
            cause = ": ".join(["the model gave no answer", *stored.causes]).rstrip(".")
            return Returned(status="failed", cause=cause)
        place, work = state.flows.call.place, state.work
        # Passing the step again after a correction would book a second time.
        repeatable = not (work and await self._had_effects(stored, work))
        flow = await self._backend.definitions.flow(place.flow)
        if not (isinstance(node := flow.nodes[place.node], ModelStep) and stored.unspoken):
            return Returned(repeatable=repeatable)
        slot = expressions.with_choices(flow.slots[str(node.into)], state.flows.slots)
        situation = situation_of(state.flows, state.active_at, attempt.conversation.locale)
        if (value := value_in_answer(slot, stored.content, situation)) is not None:
            return Returned(value=value, repeatable=repeatable)
        cause = f"the model's answer does not fit {node.into!r}"
        return Returned(
            status="failed" if repeatable else "unusable", cause=cause, repeatable=repeatable
        )

    async def _had_effects(self, stored: Message, work: Work) -> bool:
        messages = await self._backend.messages.oldest(
            stored.conversation, work.since[0] - 1, stored.turn
        )
        results = (m.result for m in messages if m.result and m.place >= work.since)
        return any(r.status in ("ok", "unknown") and not r.call.safe_to_repeat for r in results)

    async def _ask_for_approvals(self, work: Work, asking: Message, *, sandbox: bool) -> None:
        for pending, call in zip(work.calls, asking.tool_calls, strict=True):
            if pending.verdict == "waiting":
                wait = Wait(
                    conversation=asking.conversation,
                    number=pending.number,
                    kind="approval",
                    tool=call.name,
                    arguments=call.arguments,
                    request=f"{asking.agent} asks to run {call.name} with {call.arguments}",
                    created_at=asking.at,
                    until=work.until,
                    sandbox=sandbox,
                )
                await self._backend.waits.add(wait)


def _tokens(answer: Message) -> int:
    usage = answer.usage
    return (
        usage.input_tokens + usage.output_tokens
        if usage
        else context.estimate_tokens(answer.content)
    )
