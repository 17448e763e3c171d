"""The two sides of the flow machine: reading its input, and carrying out its effects."""

import logging
from datetime import UTC, datetime

from temporalio import activity

from activities.attempts import speaker
from turnkeeper.core import calls, events
from turnkeeper.core.conversation import ConversationState, Transition
from turnkeeper.core.flows import machine
from turnkeeper.core.flows.definition import Flow, FlowRef
from turnkeeper.core.flows.templates import TemplateError
from turnkeeper.core.flows.wording import word
from turnkeeper.core.messages import Message
from turnkeeper.services.backend import Backend
from turnkeeper.services.slot_reader import read_slot

log = logging.getLogger(__name__)


class Flows:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    @activity.defn(name=calls.LOAD_FLOW)
    async def load(self, ref: FlowRef) -> Flow:
        return await self._backend.definitions.flow(ref)

    @activity.defn(name=calls.READ_ANSWER)
    async def read_answer(self, turn: calls.Turn) -> calls.Read:
        entry, *_ = await self._backend.messages.of_turn(turn.conversation, turn.number)
        if entry.starts:
            return calls.Read(input=machine.Started(flow=entry.starts))
        conversation = await self._backend.conversations.get(turn.conversation)
        frame = turn.state.flows.stack[-1]
        _, slot = (await self.load(frame.flow)).slot_asked_at(frame.node)
        value = read_slot(slot, entry.content, conversation.locale)
        # A value that the slot refuses could be a whole message, which has no place in a history.
        return calls.Read(input=machine.Answered(value=value if slot.accepts(value) else None))

    @activity.defn(name=calls.COMMIT_FLOW_STEP)
    async def commit_step(self, commit: calls.FlowCommit) -> ConversationState:
        backend, now = self._backend, datetime.now(UTC)
        step, answers = await self._word_step(commit, now)
        stored = [await backend.messages.add_answer(answer) for answer in answers]
        transition = Transition(
            conversation=commit.conversation,
            revision=commit.revision,
            kind="flow",
            turn=commit.number,
            at=now,
            input=commit.input,
            visits=step.visits,
            written=step.written,
            state=commit.state.after_turn(now, failed=bool(step.failure), flows=step.state),
        )
        committed = await backend.conversations.commit(transition)
        agent = (await backend.conversations.get(commit.conversation)).name
        told = events.opening(agent) + events.telling(agent, committed, stored)
        await backend.streams.announce(speaker(commit), told)
        return committed.state

    async def _word_step(
        self, commit: calls.FlowCommit, now: datetime
    ) -> tuple[machine.Step, list[Message]]:
        step, answers = commit.step, []
        for number, speak in enumerate(step.speech, start=1):
            try:
                text, choices = word(
                    await self.load(speak.place.flow), speak, step.state.public_slots
                )
            except TemplateError as error:
                log.warning(
                    "%s/%s cannot be worded: %s", speak.place.flow.id, speak.place.node, error
                )
                step = machine.fail(step, speak.place, "its wording could not be filled in")
                break
            spoken = commit.answer(text, now, number)
            answers.append(spoken.but(spoken_at=speak.place, quick_replies=choices))
        return step, [commit.notice_of(step.failure, now)] if step.failure else answers
