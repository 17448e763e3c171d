"""One conversation: a loop that answers its inbox in order, until the conversation is closed.

Signals only raise marks, so they may be repeated or arrive in any order. Every run begins from the
last committed transition, which makes starting, continuing as new and reopening the same thing.
"""

import asyncio
from contextlib import suppress
from datetime import timedelta
from itertools import count
from typing import TypeVar

from temporalio import workflow
from temporalio.exceptions import ActivityError, ApplicationError

from turnkeeper.base.activity_refs import Label
from turnkeeper.base.workflow_ids import WAKE_SIGNAL
from turnkeeper.conversations import activity_types
from turnkeeper.conversations.agent_loop import AgentLoop
from turnkeeper.conversations.people import PersonInput, PersonSaid, TakenOver
from turnkeeper.conversations.state import ConversationState
from turnkeeper.conversations.turns import Turn
from turnkeeper.flows import machine
from turnkeeper.flows.definition import Flow
from turnkeeper.flows.inputs import (
    Abandoned,
    Amended,
    Decided,
    FlowInput,
    HandedBack,
    Recalled,
    Returned,
    Started,
    TimeUp,
)
from turnkeeper.flows.refs import FlowRef
from turnkeeper.flows.state import MODEL_EFFECTS, Effect
from workflows import activity_calls
from workflows.digests import Digests
from workflows.search_attributes import SearchAttributes

Result = TypeVar("Result")

# So that another worker can replay a run well within a workflow task's timeout.
_MOST_CARRIED_BYTES = 1_000_000
_MOST_FLOW_STEPS = 50


@workflow.defn(name=activity_types.CONVERSATION_WORKFLOW)
class ConversationWorkflow:
    _loaded: activity_types.Loaded
    _state: ConversationState

    @workflow.init
    def __init__(self, start: activity_types.Start) -> None:
        self._id = start.conversation
        self._stops = set(start.stops)
        self._close_after = start.close_after
        self._last_turn = 0
        self._carried_bytes = 0
        self._flow_steps = 0
        self._wants_new_run = False
        self._idle_since: int | None = None
        self._flows: dict[FlowRef, Flow] = {}
        self._digests = Digests(start.conversation)
        self._outside_inputs: list[tuple[FlowInput | PersonInput, asyncio.Future[bool]]] = []
        self._search_attributes = SearchAttributes()

    @workflow.signal(name=WAKE_SIGNAL)
    def wake(self, last_turn: int) -> None:
        self._last_turn = max(self._last_turn, last_turn)

    @workflow.update(name=activity_types.ARRIVED_UPDATE)
    def arrived(self, turn: int) -> None:
        self.wake(turn)

    @workflow.signal(name=activity_types.STOP_SIGNAL)
    def stop(self, turn: int) -> None:
        self.wake(turn)
        self._stops.add(turn)

    @workflow.signal(name=activity_types.CLOSE_SIGNAL)
    def close(self, after_turn: int) -> None:
        self.wake(after_turn)
        self._close_after = max(self._close_after or 0, after_turn)

    @workflow.update(name=activity_types.COMPACT_UPDATE)
    async def compact(self) -> activity_types.SummaryResult:
        return await self._digests.summarise(keep_recent=False)

    @workflow.update(name=activity_types.ACT_UPDATE)
    async def act(self, request: activity_types.Input) -> bool:
        return await self._queue(request.input)

    @workflow.update(name=activity_types.ATTEND_UPDATE)
    async def attend(self, request: activity_types.Attendance) -> bool:
        return await self._queue(request.input)

    @workflow.run
    async def run(self, start: activity_types.Start) -> None:
        self._loaded = await activity_calls.start(
            activity_types.LOAD_CONVERSATION, start.conversation, "load"
        )
        self._state = self._loaded.state
        self.wake(self._loaded.last_turn)
        asyncio.create_task(self._watch_idle_deadline())  # noqa: RUF006 - the runtime holds it
        # No await between this check and the return, so no message slips past.
        while not self._is_over():
            before = self._state
            try:
                await self._do_what_is_next()
            except (ActivityError, _MachineError) as error:
                await self._fail_turn(_cause_of(error))
            if self._state is not before:
                self._count_what_was_carried()

    def _count_what_was_carried(self) -> None:
        """Temporal cannot see the size of what travels by reference. A replay reads it all."""
        # Without defaults, so that a new field does not change the count for a recorded run.
        self._carried_bytes += len(self._state.flows.model_dump_json(exclude_defaults=True))
        if self._carried_bytes > _MOST_CARRIED_BYTES and workflow.patched("new-run-by-weight"):
            self._wants_new_run = True

    async def _do_what_is_next(self) -> None:
        effect = None if self._state.agent_loop else self._state.flows.effect
        is_long = self._run_is_long() and not self._outside_inputs
        if effect and not (is_long and workflow.patched("new-run-between-calls")):
            await self._run_effect(effect)
        elif is_long:
            await self._continue_as_new()
        elif (agent_loop := self._state.agent_loop) and not agent_loop.parked:
            await self._go_on_with(agent_loop)
        elif self._should_close():
            await self._close()
        elif self._has_mail():
            await self._take_turn()
        elif self._time_left() == timedelta():
            await self._take_between_turns(TimeUp())
        elif self._outside_inputs:
            await self._take_outside_input()
        else:
            await self._rest()

    async def _rest(self) -> None:
        # Only now, so that no turn waits for it.
        if (agent := self._loaded.searchable_as) is not None:
            self._search_attributes.update(agent, self._state.flows.waiting_at)
        with suppress(TimeoutError):
            await workflow.wait_condition(self._needs_attention, timeout=self._time_left())

    async def _fail_turn(self, cause: str) -> None:
        """If this fails too, so does the run, and the workers' sweep begins another."""
        failed = activity_types.FailedTurn(**dict(self._next_turn()), cause=cause)
        label = f"turn {failed.number}: failed"
        self._state = await activity_calls.start(activity_types.FAIL_TURN, failed, label)
        # Mended code might not fail where this did, and could then not replay this run.
        self._wants_new_run = True

    def _queue(self, event: FlowInput | PersonInput) -> asyncio.Future[bool]:
        """For the main loop, so that it lands between two transitions."""
        applied: asyncio.Future[bool] = asyncio.Future()
        self._outside_inputs.append((event, applied))
        return applied

    def _needs_attention(self) -> bool:
        has_work = self._has_mail() or bool(self._outside_inputs)
        return has_work or self._should_close() or self._is_over() or self._run_is_long()

    def _time_left(self) -> timedelta | None:
        """Until the next timeout, timer or reminder."""
        if (deadline := self._state.deadline) is None:
            return None
        left = deadline - workflow.now()
        # Timers count in milliseconds, so one can fire just short of its deadline.
        return left if left > timedelta(milliseconds=5) else timedelta()

    def _is_idle(self) -> bool:
        state = self._state
        return not (
            self._has_mail() or state.busy or state.parked or state.deadline or state.person
        )

    def _has_mail(self) -> bool:
        return self._state.cursor < self._last_turn

    def _is_quiet(self) -> bool:
        return self._digests.are_done and workflow.all_handlers_finished()

    def _is_over(self) -> bool:
        state = self._state
        has_work = state.busy or self._has_mail() or self._outside_inputs or self._run_is_long()
        return bool(state.outcome) and self._is_quiet() and not (has_work or state.deadline)

    def _run_is_long(self) -> bool:
        turns = self._state.cursor - self._loaded.state.cursor
        suggested = workflow.info().is_continue_as_new_suggested()
        return suggested or self._wants_new_run or turns >= self._loaded.settings.turns_per_run

    def _should_close(self) -> bool:
        # Asked for after that turn: a request that later turns have overtaken is out of date.
        requested = self._close_after == self._state.cursor
        idle = self._idle_since == self._state.revision and self._is_idle()
        return self._state.outcome is None and (requested or idle)

    def _next_turn(self) -> Turn:
        return Turn.following(self._id, self._state)

    async def _continue_as_new(self) -> None:
        await workflow.wait_condition(lambda: self._is_quiet() or bool(self._outside_inputs))
        if self._is_quiet():
            stops = tuple(sorted(turn for turn in self._stops if turn > self._state.cursor))
            carried = activity_types.Start(
                conversation=self._id, stops=stops, close_after=self._close_after
            )
            workflow.continue_as_new(carried)

    async def _watch_idle_deadline(self) -> None:
        """One timer that is extended when it fires, rather than a new one for every turn."""
        idle = timedelta(seconds=self._loaded.settings.idle_seconds)
        while True:
            await workflow.wait_condition(
                lambda: self._is_idle() and not (self._should_close() or self._state.outcome)
            )
            left = self._state.active_at + idle - workflow.now()
            if left > timedelta():
                await workflow.sleep(left, summary=Label("idle"))
            else:
                self._idle_since = self._state.revision

    async def _close(self) -> None:
        if not self._state.agent_loop and machine.applies(self._state.flows, Abandoned()):
            # It closes as soon as that is undone, unless the visitor writes meanwhile.
            self._close_after = self._state.cursor
            await self._advance_flow(Abandoned(), between=True)
            return
        try:
            self._state = await activity_calls.start(
                activity_types.CLOSE_CONVERSATION, self._next_turn(), "close"
            )
        # There is no turn to give up. The workers' sweep begins another run.
        except ActivityError as error:
            raise ApplicationError(activity_calls.cause_of(error)) from error

    async def _take_turn(self) -> None:
        turn = self._next_turn()
        if turn.state.person:
            await self._attend(activity_types.PersonNews(**dict(turn)))
        elif turn.state.agent_loop:
            await self._settle_approval(activity_types.ApprovalNews(**dict(turn)))
        elif place := turn.state.flows.waiting_at:
            await self._take_answer(turn, f"turn {turn.number}: read {place.flow.id}/{place.node}")
        elif started := await self._reply(turn):
            await self._advance_flow(started)

    async def _take_answer(self, turn: Turn, label: str) -> None:
        """A model's reading must be in the history before it is acted on. A typed one repeats."""
        typed = None
        # A queue of them would be one long workflow task, which a busy worker might never finish.
        if not (self._last_turn > turn.number and workflow.patched("queue-in-activities")):
            typed = await activity_calls.try_locally(activity_types.READ_TYPED_ANSWER, turn, label)
        if typed and typed.input:
            await self._advance_flow(typed.input, locally=True)
        elif read := await self._unless_stopped(
            turn,
            activity_calls.start(activity_types.READ_ANSWER, turn, label),
        ):
            await self._advance_flow(read.input)
        elif started := await self._reply(turn):
            await self._advance_flow(started)

    async def _unless_stopped(
        self, turn: Turn, attempt: workflow.ActivityHandle[Result]
    ) -> Result | None:
        await workflow.wait_condition(lambda: attempt.done() or turn.answering in self._stops)
        if not attempt.done() and workflow.patched("stop-any-activity"):
            attempt.cancel()
        return await _unless_cancelled(attempt)

    async def _take_outside_input(self) -> None:
        event, applied = self._outside_inputs.pop(0)
        try:
            if applies := _applies(self._state, event):
                await self._take_between_turns(event)
            applied.set_result(applies)
        except (ActivityError, _MachineError) as error:
            # Whoever sent it is told. The conversation goes on from the record.
            applied.set_exception(ApplicationError(_cause_of(error)))
            self._wants_new_run = True

    async def _attend(self, news: activity_types.PersonNews) -> None:
        label = f"turn {news.number}: person, {news.input.type if news.input else 'message'}"
        self._state = await activity_calls.start(activity_types.ATTEND, news, label)

    async def _take_between_turns(self, event: FlowInput | PersonInput) -> None:
        turn = self._next_turn().but(between=True)
        if isinstance(event, TakenOver | PersonSaid):
            await self._attend(activity_types.PersonNews(**dict(turn), input=event))
        elif self._state.agent_loop and isinstance(event, Decided | TimeUp):
            await self._settle_approval(activity_types.ApprovalNews(**dict(turn), input=event))
        else:
            await self._advance_flow(event, between=True)

    async def _settle_approval(self, news: activity_types.ApprovalNews) -> None:
        label = f"turn {news.number}: approval, {news.input.type if news.input else 'message'}"
        self._state = await activity_calls.start(activity_types.SETTLE_APPROVAL, news, label)

    async def _go_on_with(self, agent_loop: AgentLoop) -> None:
        """Run the calls that the model made, all at once, and then ask the model again."""
        turn = self._next_turn()
        if turn.answering not in self._stops:
            runs = [
                self._start_tool(turn, agent_loop, index) for index in range(len(agent_loop.calls))
            ]
            await workflow.wait_condition(
                lambda: all(run.done() for run in runs) or turn.answering in self._stops
            )
            for run in runs:
                run.cancel()
            await asyncio.gather(*runs, return_exceptions=True)
            for run in (run for run in runs if not run.cancelled()):
                await _unless_cancelled(run)
        await self._reply(turn)

    def _start_tool(
        self, turn: Turn, agent_loop: AgentLoop, index: int
    ) -> workflow.ActivityHandle[bool]:
        request = activity_types.ToolRequest(
            conversation=self._id,
            asked_at=agent_loop.asked_at,
            index=index,
            pending=agent_loop.calls[index],
            answering=turn.answering,
        )
        label = f"turn {turn.number}: {request.pending.name}"
        return activity_calls.start(activity_types.RUN_TOOL, request, label)

    async def _run_effect(self, effect: Effect) -> None:
        turn = self._next_turn()
        # What has to be undone is not for a visitor to stop.
        stoppable = turn.but(between=True) if effect.kind == "undo" else turn
        if effect.returned or stoppable.answering in self._stops:
            await self._advance_flow(effect.returned or Returned(status="stopped"))
        elif effect.kind in MODEL_EFFECTS:
            await self._reply(turn)
        else:
            flow = await self._flow(effect.place.flow)
            what = flow.performer(effect).tool_name or effect.kind
            label = f"turn {turn.number}: {what} at {effect.place.flow.id}/{effect.place.node}"
            attempt = activity_calls.start(activity_types.RUN_EFFECT, turn, label)
            try:
                result = await self._unless_stopped(stoppable, attempt) or Returned(
                    status="stopped"
                )
            except ActivityError as error:
                cause = activity_calls.cause_of(error)
                result = Returned(status="unknown", cause=cause, repeatable=False)
            await self._advance_flow(result)

    async def _flow(self, ref: FlowRef) -> Flow:
        if ref not in self._flows:
            label = f"load {ref.id} v{ref.version}"
            self._flows[ref] = await activity_calls.start(activity_types.LOAD_FLOW, ref, label)
        return self._flows[ref]

    async def _advance_flow(
        self, event: FlowInput, *, between: bool = False, locally: bool = False
    ) -> None:
        turn = self._next_turn()
        flows = {
            ref: await self._flow(ref) for ref in machine.flows_needed(turn.state.flows, event)
        }
        try:
            step = machine.advance(flows, turn.state.flows, event, workflow.now())
        # Temporal would try the workflow task again for ever.
        except Exception as error:
            raise _MachineError(f"The flow machine raised {error!r:.300}") from error
        commit = activity_types.FlowCommit(
            conversation=self._id,
            state=turn.state,
            between=between or turn.between,
            input=event,
            step=step,
        )
        place = step.state.waiting_at
        label = f"turn {commit.number}: " + (f"at {place.flow.id}/{place.node}" if place else "end")
        request = activity_types.COMMIT_FLOW_STEP, commit, label
        committed = await activity_calls.try_locally(*request) if locally else None
        self._state = committed or await activity_calls.start(*request)
        self._flow_steps += 1
        if self._flow_steps >= _MOST_FLOW_STEPS and workflow.patched("new-run-by-steps"):
            self._wants_new_run = True

    async def _reply(self, turn: Turn) -> Started | Amended | None:
        """Have the model answer, unless the turn turns out to start a flow or to correct one."""
        failures = count()
        while (result := await self._try_reply(turn, next(failures))).retry:
            with suppress(TimeoutError):
                await workflow.wait_condition(
                    lambda: turn.answering in self._stops,
                    timeout=result.retry.seconds,
                    timeout_summary=Label(f"turn {turn.number}: {result.retry.code}"),
                )
        if replied := result.replied:
            self._state = replied.state
            if replied.wants_title:
                self._digests.start_title()
            if replied.wants_summary:
                self._digests.start_summary()
        return result.started

    async def _try_reply(self, turn: Turn, failures: int) -> activity_types.ReplyResult:
        request = activity_types.ReplyRequest(**dict(turn), failures=failures)
        agent_loop = turn.state.agent_loop
        speaker = agent_loop.agents[0] if agent_loop and agent_loop.agents else self._loaded.llm_id
        label = f"turn {turn.number}: {speaker}"
        if turn.answering not in self._stops:
            attempt = activity_calls.start(activity_types.REPLY, request, label)
            await workflow.wait_condition(lambda: attempt.done() or turn.answering in self._stops)
            attempt.cancel()
            if result := await _unless_cancelled(attempt):
                return result
        stopped = request.but(stopped=True)
        return await activity_calls.start(activity_types.REPLY, stopped, f"{label}, stop")


class _MachineError(Exception):
    pass


def _cause_of(error: ActivityError | _MachineError) -> str:
    return activity_calls.cause_of(error) if isinstance(error, ActivityError) else str(error)


async def _unless_cancelled(attempt: workflow.ActivityHandle[Result]) -> Result | None:
    """None if it was cancelled before a worker could store anything."""
    try:
        return await attempt
    except ActivityError as error:
        if isinstance(error.cause, ApplicationError) and error.cause.non_retryable:
            raise
        return None


def _applies(state: ConversationState, event: FlowInput | PersonInput) -> bool:
    match event:
        case TakenOver() | PersonSaid():
            return event.applies_to(state)
        case HandedBack():
            is_theirs = event.handler in (None, state.held_by)
            return not state.agent_loop and state.is_with_staff and is_theirs
        case Started() if state.agent_loop or state.person:
            return False
        case Started(recalled=Recalled(revision=int(revision))) if revision != state.revision:
            return False
        case Decided() if state.agent_loop:
            return event.wait in state.agent_loop.awaited
    return machine.applies(state.flows, event)
