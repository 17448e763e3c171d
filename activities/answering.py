"""One attempt at having a model write the next message, while readers watch."""

import asyncio
import logging
from contextlib import suppress
from datetime import UTC, datetime

from temporalio import activity

from activities.attempts import attempt_number, stop_was_requested
from turnkeeper.adapters.environment import with_overrides
from turnkeeper.core import calls, events, languages
from turnkeeper.core.censor import Censor, censored
from turnkeeper.core.conversation import Conversation
from turnkeeper.core.definitions import Catalog
from turnkeeper.core.flows import expressions, inputs, templates, wording
from turnkeeper.core.flows.definition import Flow
from turnkeeper.core.flows.nodes import ModelStep, Node, Question
from turnkeeper.core.flows.templates import TemplateError
from turnkeeper.core.masking import Placeholders, Restorer
from turnkeeper.core.messages import Message, Status
from turnkeeper.core.model_errors import ModelError
from turnkeeper.services import roles, voice
from turnkeeper.services.backend import Backend
from turnkeeper.services.live_answer import LiveAnswer
from turnkeeper.services.model_choice import Chosen, model_for
from turnkeeper.services.personal import for_provider
from turnkeeper.services.prompting import History, Prompt, load_history
from turnkeeper.services.search.grounding import (
    UNSUPPORTED,
    Grounding,
    NothingFoundError,
    nothing_found,
)
from turnkeeper.services.search.library import Library
from turnkeeper.services.toolbox import Offer, Toolbox

log = logging.getLogger(__name__)

_RETRIES_FOR_A_STARTING_MODEL = 6
_ASIDE = (
    "The visitor is filling in a form and has asked something. Answer that briefly, and ask "
    "nothing yourself: the form goes on by itself after your answer."
)
_WORD_A_STEP = "Write your next message to the visitor, and nothing else, as follows:"
_PLACEHOLDERS = (
    "A word in square brackets, such as [pii_email], stands for a personal detail. If it begins "
    "with pii_, write it just so wherever you need the detail, and it will be filled in. Never "
    "write any other."
)
_LACKING_TOOLS = "Some of your tools are not available at the moment."
_OUT_OF_STEPS = (
    "You cannot call any more tools. Answer with what you have, and say what is missing."
)


class Attempt:
    def __init__(
        self,
        backend: Backend,
        toolbox: Toolbox,
        request: calls.ReplyRequest,
        conversation: Conversation,
        catalog: Catalog,
    ) -> None:
        self.request = request
        self.conversation = conversation
        self.catalog = catalog
        self.settings = with_overrides(catalog.settings)
        self.crowded = False
        retry = request.failures > 0 or activity.info().attempt > 1
        self.live = LiveAnswer(backend.streams, request, attempt_number(), retry=retry)
        self._backend = backend
        self._toolbox = toolbox
        self._call, self._work = request.state.flows.call, request.state.work
        self._rounds = self._work.rounds if self._work else 0
        self._role = roles.role_of(catalog, conversation, self._lineup())
        self._flow: Flow | None = None
        self._model: Chosen | None = None
        self._notices: list[str] = []
        self._causes: list[str] = []

    async def answer(self) -> Message | calls.RetryLater:
        if self.request.stopped:
            return self._message("", "stopped")
        try:
            async with self.live.publishing():
                return await self._write()
        except asyncio.CancelledError:
            if not stop_was_requested():
                raise
            return self._message(self.live.text, "stopped")
        except ModelError as error:
            return await self._after_failure(error)

    def offer(self, flows: tuple[inputs.Offer, ...]) -> Message:
        """In place of an answer: which of these flows does the visitor mean?"""
        closest, locale = self.catalog.flows[flows[0].flow], self.conversation.locale
        source = wording.button(closest, "which_flow", locale)
        with suppress(TemplateError):
            source = templates.render(source, self.request.state.flows.public_slots)
        return self._message(source, "complete").but(
            verbatim=True,
            lineup=(),
            offers=flows,
            quick_replies=wording.offer_buttons(closest, flows, locale),
        )

    @property
    def _node(self) -> Node | None:
        """The flow step that this answer is for. A side question is none."""
        return self._flow.nodes[self._call.place.node] if self._flow and self._call else None

    @property
    def _unspoken(self) -> bool:
        return bool(self._call and self._call.kind == "think")

    def _lineup(self) -> tuple[str, ...]:
        if self._work:
            return self._work.agents
        if self._call:
            return roles.host_of(self.catalog, self.conversation, self.request.state.flows)
        return tuple(self.catalog.members(self.conversation.agent_id, self.conversation.team_id))

    async def _write(self) -> Message:
        role = self._role = await self._take_role()
        self._model = model = await model_for(
            self._backend, self.catalog, self.conversation, role.agent
        )
        if role.persona:
            model = model._replace(llm=role.persona.calibrated(model.llm))
        flows = self.request.state.flows
        hiding = await for_provider(
            self._backend, self.catalog, self.conversation, flows, role.agent
        )
        history = (await self._load_history()).without_personal_values(hiding)
        most = (role.agent and role.agent.max_steps) or self.settings.tools.max_steps
        offer = await self._load_tools(history) if self._rounds < most else Offer()
        instructions = [
            *await self._instructions(history, hiding),
            _LACKING_TOOLS * bool(offer.notices),
        ]
        instructions += [_PLACEHOLDERS] * bool(hiding.personal.values)
        prompt = Prompt(
            model,
            history,
            role.name,
            "\n\n".join(filter(None, [*instructions, _OUT_OF_STEPS * (self._rounds >= most)])),
            offer.specs,
            lambda notice: self._notice(history, notice),
            lambda cause: self._lack(history, cause),
            self._task(hiding) if self._unspoken else "",
        )
        library = Library(
            self._backend,
            self._toolbox.index,
            self.catalog,
            self.conversation.id,
            role.sites,
            self._tell,
        )
        grounding = Grounding(
            library, history.messages, history.sources, history.fresh_sources, strict=role.grounded
        )
        if role.sites:
            prompt.searching, prompt.retrieve = grounding.instructions, grounding.retrieve
        try:
            return await self._ask(prompt, grounding, offer, hiding)
        except NothingFoundError:
            return self._message(nothing_found(self.conversation.locale), "complete")
        except ModelError as error:
            if error.code == "model_empty_answer" and self._rounds >= most:
                cause = f"{role.name} had no answer after {most} rounds of tool calls, its limit."
                raise ModelError("too_many_steps", cause) from error
            raise

    async def _ask(
        self, prompt: Prompt, grounding: Grounding, offer: Offer, hiding: Placeholders
    ) -> Message:
        role, censor = self._role, Censor(self._role.forbidden_terms)
        restorer = Restorer(hiding)

        def speak(text: str) -> None:
            if not self._unspoken:
                text = restorer.feed(text)
                self.live.add(censor.feed(grounding.check.feed(text) if role.sites else text))

        completion = await prompt.ask(
            lambda: self.live.note(events.event("llm-analysing", agentName=role.name)), speak
        )
        self.live.add(censor.feed(grounding.check.flush() + restorer.flush()) + censor.flush())
        self.crowded = prompt.crowded and not self._unspoken
        if role.grounded and not (completion.tool_calls or grounding.citations):
            self._notice(prompt.history, UNSUPPORTED)
        text = self.live.text
        if self._unspoken:
            text = censored(hiding.restored(completion.text), role.forbidden_terms)
        message = self._message(text, "truncated" if completion.truncated else "complete")
        message = message.but(usage=completion.usage)
        if tool_calls := tuple(map(offer.resolve, completion.tool_calls)):
            state = completion.provider_state
            return message.but(tool_calls=tool_calls, provider_state=state, sites=role.sites)
        return self._as_question(
            message.but(files=prompt.history.made, sources=grounding.citations)
        )

    async def _tell(self, phase: str) -> None:
        self.live.note(events.status(self._role.name, phase))

    async def _take_role(self) -> roles.Role:
        catalog, conversation, lineup = self.catalog, self.conversation, self._role.lineup
        team = catalog.teams.get(conversation.team_id or "")
        self.live.note(*[events.event("team-start")] * self.request.begins)
        if self.request.begins and team and team.mode == "coordinator" and len(lineup) > 1:
            self.live.note(events.status(team.name, "coordinating"))
            lineup = await roles.coordinate(
                self._backend, catalog, conversation, team, self.request
            )
        if self._call and self._call.kind != "aside":
            self._flow = await self._backend.definitions.flow(self._call.place.flow)
        role = roles.role_of(catalog, conversation, lineup, self._node)
        if (party := conversation.agent_id or conversation.team_id) and not (
            role.agent and role.agent.enabled
        ):
            raise ModelError("agent_missing", f"The agent {party!r} was disabled or removed.")
        self.live.agent = role.name
        if not (self._call or self._rounds):
            self.live.note(*events.invoked(role.name, role.invocation_message))
        return role

    async def _load_history(self) -> History:
        self._phase("history-loading")
        limit = self.settings.conversations.context_messages
        history = await load_history(self._backend, self.request, limit)
        self._phase("history-ready")
        for file in history.attached:
            if file.notice:
                self._notice(history, f"{file.name} {file.notice}")
        return history

    async def _load_tools(self, history: History) -> Offer:
        role = self._role
        if not (role.tools or role.servers):
            return Offer()
        self._phase("tools-loading")
        guarded = role.agent.needs_approval if role.agent else ()
        offer = await self._toolbox.offer(self.catalog, role.tools, list(role.servers), guarded)
        for cause in offer.notices:
            self._lack(history, cause)
        self._phase("tools-ready")
        return offer

    def _phase(self, phase: str) -> None:
        # Once for each agent, and not again after every tool call.
        if not self._rounds:
            self.live.note(events.status(self._role.name, phase))

    def _notice(self, history: History, notice: str) -> None:
        if notice not in (*self._notices, *history.noticed):
            self._notices.append(notice)
            self.live.note(events.status(self._role.name, "notice", notice))

    def _lack(self, history: History, cause: str) -> None:
        self._notice(history, languages.phrase("partial", self.conversation.locale))
        if cause not in self._causes:
            self._causes.append(cause)

    async def _instructions(self, history: History, hiding: Placeholders) -> list[str]:
        role, node, style = self._role, self._node, ""
        if role.persona:
            question = history.question.gist if history.question else ""
            style = await voice.guidance(self._toolbox, self.catalog, role.persona, question)
        if self._flow and isinstance(node, ModelStep) and node.into:
            slot = expressions.with_choices(
                self._flow.slots[node.into], self.request.state.flows.slots
            )
            return [
                f"Carry out one step of a form. Reply with only {wording.expects(slot)}.",
                style,
            ]
        brief = _ASIDE * bool(self._call)
        if node:
            brief = f"{_WORD_A_STEP} {self._task(hiding)}"
        return [
            role.agent.system_prompt if role.agent else "",
            self.conversation.instructions,
            style,
            brief,
        ]

    def _task(self, hiding: Placeholders) -> str:
        assert self._node and self._call  # noqa: PT018 - narrows the types
        # A condition or a filter has to see the value itself.
        is_plain = hiding.personal.worded.get(self._call.place, {})
        values = {
            name: hiding.slot(name, value) if is_plain.get(name, True) else value
            for name, value in self._call.arguments.items()
        }
        try:
            return hiding.text(wording.instruction(self._node, values, self.conversation.locale))
        except TemplateError as error:
            raise ModelError("flow_failed", "The instruction could not be filled in.") from error

    def _as_question(self, message: Message) -> Message:
        if not (self._flow and isinstance(node := self._node, Question)):
            return message
        asked = self._flow, node, self.request.state.flows.slots, self.conversation.locale
        return message.but(
            quick_replies=wording.quick_replies(*asked), input=wording.input_hint(*asked)
        )

    async def _after_failure(self, error: ModelError) -> Message | calls.RetryLater:
        retries = self._model.llm.max_retries if self._model else _RETRIES_FOR_A_STARTING_MODEL
        seconds = error.retry_delay(self.request.failures, retries)
        if seconds is None:
            # A provider that rejects a request may quote it.
            rejected = error.code == "model_rejected_request"
            log.warning("%s", "A model rejected a request." if rejected else error.failure.message)
        if seconds is None and self._call:
            # The flow has its own way on, so this only keeps a late attempt from taking the step.
            return self._message("", "failed").but(role="system", causes=(error.failure.message,))
        locale = self.conversation.locale
        if seconds is None:
            return self.request.notice_of(error.failure, locale, datetime.now(UTC))
        description = languages.phrase("trying_again", locale)
        cause = f"{error} Trying again in {seconds:.2g} s."
        await self.live.withdraw(events.status(self._role.name, "retrying", description, cause))
        return calls.RetryLater(seconds=seconds, code=error.code)

    def _message(self, content: str, status: Status) -> Message:
        role = self._role
        return self.request.answer(content, datetime.now(UTC)).but(
            status=status,
            model=self._model and self._model.id,
            spoken_at=self._call and self._call.place,
            agent=role.name,
            lineup=role.lineup,
            notices=tuple(self._notices),
            causes=tuple(self._causes),
            unspoken=self._unspoken,
            shows_tool_data=bool(role.agent and role.agent.show_tool_data),
        )
