"""The two sides of the flow machine: reading its input, and recording what it decided."""

import asyncio
import logging
from datetime import UTC, datetime

from temporalio import activity

from activities.attempts import attempt_number
from turnkeeper.core import calls, events
from turnkeeper.core.conversation import Conversation, ConversationState, Transition
from turnkeeper.core.flows import templates
from turnkeeper.core.flows.definition import Flow, FlowRef
from turnkeeper.core.flows.fields import pick
from turnkeeper.core.flows.inputs import HandedBack, Returned
from turnkeeper.core.flows.nodes import Node, Question
from turnkeeper.core.flows.state import FlowState, Step
from turnkeeper.core.flows.wording import word_step
from turnkeeper.core.messages import Message
from turnkeeper.core.records import Wait
from turnkeeper.core.repairs import Incident
from turnkeeper.core.turns import Turn
from turnkeeper.services import roles, transcript
from turnkeeper.services.backend import Backend
from turnkeeper.services.live_answer import speaker_for
from turnkeeper.services.understanding import Understanding

log = logging.getLogger(__name__)


class Flows:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    @activity.defn(name=calls.LOAD_FLOW)
    async def load(self, ref: FlowRef) -> Flow:
        return await self._backend.definitions.flow(ref)

    @activity.defn(name=calls.READ_TYPED_ANSWER)
    async def read_typed_answer(self, turn: Turn) -> calls.Typed:
        return calls.Typed(input=await (await self._understanding(turn)).typed_answer())

    @activity.defn(name=calls.READ_ANSWER)
    async def read_answer(self, turn: Turn) -> calls.Input:
        return calls.Input(input=await (await self._understanding(turn)).input_for_flow())

    async def _understanding(self, turn: Turn) -> Understanding:
        backend = self._backend
        conversation, (entry, *_), catalog = await asyncio.gather(
            backend.conversations.get(turn.conversation),
            backend.messages.of_turn(turn.conversation, turn.number),
            backend.definitions.catalog(),
        )
        return Understanding(backend, catalog, conversation, turn.state.flows, entry)

    @activity.defn(name=calls.COMMIT_FLOW_STEP)
    async def commit_step(self, commit: calls.FlowCommit) -> ConversationState:
        backend, now = self._backend, datetime.now(UTC)
        conversation, catalog = await asyncio.gather(
            backend.conversations.get(commit.conversation), backend.definitions.catalog()
        )
        running = commit.state.flows if commit.state.flows.runs else commit.step.state
        host = roles.role_of(catalog, conversation, roles.host_of(catalog, conversation, running))
        step, answers = await self._word(commit, conversation, now)
        stored = [await backend.messages.add_answer(a.but(agent=host.name)) for a in answers]
        state = commit.state_after(stored, step.state, commit.state.work, now)
        transition = commit.transition(
            "flow",
            now,
            input=commit.input,
            visits=step.visits,
            edges=step.edges,
            writes=step.writes,
            endings=step.endings,
            state=state.but(person=None) if isinstance(commit.input, HandedBack) else state,
        )
        committed = await backend.conversations.commit(transition)
        await self._keep_records(conversation, commit.state.flows, committed)
        await self._announce(commit, conversation, committed, stored, host)
        return committed.state

    async def _word(
        self, commit: calls.FlowCommit, conversation: Conversation, now: datetime
    ) -> tuple[Step, list[Message]]:
        flows = await self._backend.definitions.flows(s.place.flow for s in commit.step.speech)
        step, worded = word_step(flows, commit.step, conversation.locale)
        answers = [
            commit.answer(text, now, index).but(
                verbatim=True,
                spoken_at=place,
                quick_replies=replies,
                input=hint,
                guess=guess,
                asking=step.state.asking,
            )
            for index, (place, text, replies, hint, guess) in enumerate(worded)
        ]
        if step.failure:
            # The rest may quote a visitor.
            log.warning("%s.", step.failure.message.partition(": ")[0])
            notice = commit.notice_of(step.failure, conversation.locale, now, len(answers))
            place = next(reversed(step.visits), commit.state.flows.waiting_at)
            own = place and (await self.load(place.flow)).wording.get("failed")
            answers.append(notice.but(content=pick(own, conversation.locale)) if own else notice)
        return step, answers

    async def _keep_records(
        self, conversation: Conversation, before: FlowState, transition: Transition
    ) -> None:
        backend, id, after = self._backend, transition.conversation, transition.state.flows
        if not conversation.sandbox:
            await backend.submissions.add_from(transition)
            result = transition.input
            # If its activity failed for good, nothing else has told the operators.
            if before.call and isinstance(result, Returned) and result.status == "unknown":
                await backend.operations.report(
                    Incident.of_call(id, before.call, result.cause, transition.at)
                )
        if isinstance(transition.input, HandedBack):
            await backend.operations.set_person(id, None)
        if before.parked == after.parked:
            return
        if before.parked and transition.input:
            await backend.waits.end(id, before.parked.number, transition.input, transition.at)
        if after.parked and after.parked.kind != "timer":
            place = after.runs[-1].place
            node = (await self.load(place.flow)).nodes[place.node]
            wait = Wait(
                **dict(after.parked),
                conversation=id,
                place=place,
                request=_request_of(node, after),
                sandbox=conversation.sandbox is not None,
                created_at=transition.at,
            )
            await backend.waits.add(wait)

    async def _announce(
        self,
        turn: Turn,
        conversation: Conversation,
        transition: Transition,
        stored: list[Message],
        host: roles.Role,
    ) -> None:
        told = [
            *events.opening(host.name, host.invocation_message) * turn.begins,
            *events.told(stored),
            *events.flow_changes(turn.state, transition.state),
            *await transcript.ending(
                self._backend, conversation, turn, transition, stored, host.name
            ),
        ]
        await self._backend.streams.announce(speaker_for(turn, attempt_number()), told)


def _request_of(node: Node, state: FlowState) -> str:
    if isinstance(node, Question):
        return "The visitor asked for a person."
    source = pick(node.texts().get(("request",)) or {"*": ""}, None)
    try:
        return templates.render(source, state.slots)
    except templates.TemplateError as error:
        return f"{source} (This could not be filled in: {error}.)"
