"""A model's answer, in a plain turn or for a flow: stream it, store it once, commit, announce."""

import asyncio
from datetime import UTC, datetime

from temporalio import activity

from activities.attempts import attempt_number, stop_was_requested, waiting_out_outages
from turnkeeper.adapters.environment import with_overrides
from turnkeeper.adapters.models.streaming import Completion, complete
from turnkeeper.core import calls, context, events
from turnkeeper.core.conversation import Conversation, Transition
from turnkeeper.core.definitions import Catalog
from turnkeeper.core.flows import wording
from turnkeeper.core.flows.inputs import Returned
from turnkeeper.core.flows.nodes import Question
from turnkeeper.core.flows.templates import TemplateError
from turnkeeper.core.messages import Message, Status, Usage
from turnkeeper.core.model_errors import ModelError, context_overflow
from turnkeeper.services.backend import Backend
from turnkeeper.services.live_answer import LiveAnswer
from turnkeeper.services.model_choice import Chosen, choose_model, named_llm_id
from turnkeeper.services.understanding import Understanding

# Tokens are only estimated. If the provider counts more, these smaller windows are tried in turn.
_WINDOW_SHARES = (1, 0.5, 0.1)
_RETRIES_FOR_A_STARTING_MODEL = 6
_ASIDE = (
    "The visitor is filling in a form and has asked something. Answer that briefly, and ask "
    "nothing yourself: the form goes on by itself after your answer."
)


class Replies:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    @activity.defn(name=calls.REPLY)
    async def reply(self, request: calls.ReplyRequest) -> calls.ReplyResult:
        conversation, messages, catalog = await asyncio.gather(
            self._backend.conversations.get(request.conversation),
            self._backend.messages.of_turn(request.conversation, request.number),
            self._backend.definitions.catalog(),
        )
        stored = next((m for m in messages if m.step == request.first_step), None)
        if request.begins and not stored and (messages[0].starts or not request.stopped):
            flows = request.state.flows
            understanding = Understanding(self._backend, catalog, conversation, flows, messages[0])
            if started := await understanding.flow_to_start():
                return calls.ReplyResult(started=started)
        attempt = _Attempt(self._backend, request, conversation, catalog)
        answer = stored or await attempt.answer()
        if isinstance(answer, calls.RetryLater):
            return calls.ReplyResult(retry=answer)
        settling = asyncio.ensure_future(attempt.settle(answer))
        try:
            return calls.ReplyResult(replied=await asyncio.shield(settling))
        except asyncio.CancelledError:
            # A stop that comes once the answer is whole is too late to change it.
            if stop_was_requested():
                return calls.ReplyResult(replied=await settling)
            settling.cancel()
            raise


class _Attempt:
    def __init__(
        self,
        backend: Backend,
        request: calls.ReplyRequest,
        conversation: Conversation,
        catalog: Catalog,
    ) -> None:
        self._backend = backend
        self._request = request
        self._conversation = conversation
        self._catalog = catalog
        self._settings = with_overrides(catalog.settings).conversations
        self._model: Chosen | None = None
        self._crowded = False
        retry = request.failures > 0 or activity.info().attempt > 1
        self._call = request.state.flows.call
        self._live = LiveAnswer(
            backend.streams, request, attempt_number(), conversation.name, retry=retry
        )

    async def answer(self) -> Message | calls.RetryLater:
        if self._request.stopped:
            return self._message("", "stopped")
        try:
            async with self._live.publishing():
                completion = await self._ask_model()
        except asyncio.CancelledError:
            if not stop_was_requested():
                raise
            return self._message(self._live.text, "stopped")
        except ModelError as error:
            return await self._after_failure(error)
        status: Status = "truncated" if completion.truncated else "complete"
        answer = self._message(completion.text, status, completion.usage)
        return answer.but(quick_replies=await self._quick_replies())

    @waiting_out_outages
    async def settle(self, answer: Message) -> calls.Replied:
        request = self._request
        stored = await self._backend.messages.add_answer(answer)
        flows = request.state.flows
        if self._call:
            status = stored.status if stored.status in ("failed", "stopped") else "ok"
            returned = Returned(
                status=status, cause="the model gave no answer" * (status == "failed")
            )
            flows = flows.but(call=self._call.but(returned=returned))
        transition = Transition(
            conversation=request.conversation,
            revision=request.revision,
            kind="reply",
            turn=request.answering,
            at=stored.at,
            state=request.state_after([stored], flows, stored.at),
        )
        committed = await self._backend.conversations.commit(transition)
        await self._live.announce(committed, stored)
        answered = stored.status in ("complete", "truncated")
        return calls.Replied(
            state=committed.state,
            wants_title=answered
            and self._settings.auto_title
            and not (self._call or self._conversation.title),
            wants_summary=answered and self._crowded,
        )

    async def _ask_model(self) -> Completion:
        instructions = "\n\n".join(filter(None, [self._system_prompt(), await self._brief()]))
        llm_id = named_llm_id(self._catalog, self._conversation)
        self._model = model = await choose_model(self._backend, self._catalog, llm_id)
        id, limit = self._conversation.id, self._settings.context_messages
        summary = await self._backend.conversations.summary(id)
        after = min(summary.through if summary else 0, self._request.number - 1)
        messages = await self._backend.messages.newest(id, after, self._request.number, limit)
        if self._call:
            messages = context.ready_for_flow_step(messages)
        room = model.llm.prompt_tokens
        for share in _WINDOW_SHARES:
            try:
                window = context.fit(
                    instructions, summary, messages, room=int(room * share), max_messages=limit
                )
            except context.NoRoomError:
                break
            self._crowded = window.crowded or share < 1
            try:
                return await complete(*model, window.lines, self._live.add)
            except ModelError as error:
                if error.code != "context_overflow" or self._live.text:
                    raise
            room = min(room, context.cost(window.lines))
        raise context_overflow(model.id)

    def _system_prompt(self) -> str:
        agent_id = self._conversation.agent_id
        if agent_id is None:
            return ""
        if agent_id not in self._catalog.agents:
            message = f"The agent {agent_id!r} was removed from the project."
            raise ModelError("agent_missing", message)
        return self._catalog.agents[agent_id].system_prompt

    async def _brief(self) -> str:
        """What the flow wants of this answer."""
        if not self._call:
            return ""
        if self._call.kind == "aside":
            return _ASIDE
        node = (await self._backend.definitions.flow(self._call.place.flow)).nodes[
            self._call.place.node
        ]
        try:
            task = wording.instruction(node, self._call.arguments, self._conversation.locale)
        except TemplateError as error:
            raise ModelError("flow_failed", "The instruction could not be filled in.") from error
        return f"Write your next message to the visitor, and nothing else, as follows: {task}"

    async def _quick_replies(self) -> tuple[str, ...]:
        if not self._call or self._call.kind != "speak":
            return ()
        flow = await self._backend.definitions.flow(self._call.place.flow)
        node, slots = flow.nodes[self._call.place.node], self._request.state.flows.slots
        return (
            wording.quick_replies(flow, node, slots, self._conversation.locale)
            if isinstance(node, Question)
            else ()
        )

    async def _after_failure(self, error: ModelError) -> Message | calls.RetryLater:
        retries = self._model.llm.max_retries if self._model else _RETRIES_FOR_A_STARTING_MODEL
        seconds = error.retry_delay(self._request.failures, retries)
        if seconds is None and self._call:
            # The flow has its own way on, so this only keeps a late attempt from taking the step.
            return self._message("", "failed").but(role="system")
        if seconds is None:
            return self._request.notice_of(error.failure, datetime.now(UTC))
        description = f"{error} Trying again in {seconds:.2g} s."
        await self._live.withdraw(events.status(self._conversation.name, "retrying", description))
        return calls.RetryLater(seconds=seconds, code=error.code)

    def _message(self, content: str, status: Status, usage: Usage | None = None) -> Message:
        answer = self._request.answer(content, datetime.now(UTC))
        model, place = self._model and self._model.id, self._call and self._call.place
        return answer.but(status=status, usage=usage, model=model, spoken_at=place)
