"""Ending what a conversation cannot get past, so that its visitor can go on."""

from datetime import UTC, datetime

from temporalio import activity

from activities.attempts import attempt_number
from activities.tool_calls import cancel_unfinished
from turnkeeper.core import calls, events
from turnkeeper.core.conversation import Conversation, ConversationState
from turnkeeper.core.flows.inputs import Answered
from turnkeeper.core.flows.state import FlowState
from turnkeeper.core.messages import Failure
from turnkeeper.core.repairs import Incident
from turnkeeper.core.turns import Turn
from turnkeeper.services import transcript
from turnkeeper.services.backend import Backend
from turnkeeper.services.live_answer import speaker_for


class GivingUp:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    @activity.defn(name=calls.GIVE_UP)
    async def give_up(self, id: str) -> calls.Tried:
        """At an operator's word. The conversation's workflow has been terminated."""
        backend = self._backend
        conversation = await backend.conversations.get(id)
        state = await backend.conversations.state(conversation)
        turn = Turn.following(id, state)
        if not state.busy and await backend.messages.last_turn(id) <= state.cursor:
            return calls.Tried(ok=True, detail="No message was waiting.")
        failure = Failure(code="given_up", message="An operator gave this turn up.")
        await self._end(conversation, turn, failure, state.flows.without_call())
        return calls.Tried(ok=True, detail=f"Turn {turn.number} was given up.")

    @activity.defn(name=calls.FAIL_TURN)
    async def fail_turn(self, failed: calls.FailedTurn) -> ConversationState:
        backend, state = self._backend, failed.state
        conversation = await backend.conversations.get(failed.conversation)
        recorded = await backend.conversations.state(conversation)
        incident = Incident(
            conversation=conversation.id,
            number=Incident.number_of_turn(failed.revision),
            kind="turn",
            subject=f"{conversation.name}, turn {failed.number}",
            cause=failed.cause,
            at=datetime.now(UTC),
        )
        await backend.operations.report(incident)
        # What failed came after its commit, so the conversation has moved on.
        if recorded.revision > state.revision:
            return recorded
        has_message = await backend.messages.last_turn(conversation.id) > state.cursor
        turn = failed if state.busy or has_message else failed.but(between=True)
        # A question can be answered again. A step that is under way or due would fail again.
        flows = state.flows if turn.begins else state.flows.but(runs=(), call=None)
        failure = Failure(code="turn_failed", message=failed.cause)
        return await self._end(conversation, turn, failure, flows)

    async def _end(
        self, conversation: Conversation, turn: Turn, failure: Failure, flows: FlowState
    ) -> ConversationState:
        backend, id, now = self._backend, conversation.id, datetime.now(UTC)
        await cancel_unfinished(backend, turn)
        # An attempt may have stored messages that no transition has made visible.
        stored = [
            m for m in await backend.messages.of_turn(id, turn.number) if m.step >= turn.first_step
        ]
        if not (stored and stored[-1].error_code):
            index = (
                stored[-1].step + 1 + len(stored[-1].tool_calls) - turn.first_step if stored else 0
            )
            notice = turn.notice_of(failure, conversation.locale, now, index)
            stored.append(await backend.messages.add_answer(notice))
        ended = turn.state.work.awaited if turn.state.work else ()
        if turn.state.flows.parked and not flows.parked:
            ended = (*ended, turn.state.flows.parked.number)
        for number in ended:
            await backend.waits.end(id, number, Answered(command="cancel"), now)
        after = turn.state_after(stored, flows, None, now)
        committed = await backend.conversations.commit(turn.transition("reply", now, state=after))
        told = [
            events.reset(turn.answer_id),
            *events.told(stored),
            *events.flow_changes(turn.state, committed.state) * bool(turn.state.flows.runs),
            *await transcript.ending(
                backend, conversation, turn, committed, stored, conversation.name
            ),
        ]
        await backend.streams.announce(speaker_for(turn, attempt_number()), told)
        return committed.state
