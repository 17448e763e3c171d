"""What the console asks of a worker, since only workers have the keys and the tools."""

import time

from temporalio import activity

from activities.flow_calls import FlowCalls
from activities.tool_calls import ToolCalls
from turnkeeper.adapters.models.streaming import complete
from turnkeeper.core import calls
from turnkeeper.core.context import Line
from turnkeeper.core.model_errors import ModelError
from turnkeeper.core.turns import Turn
from turnkeeper.services import drafting
from turnkeeper.services.backend import Backend
from turnkeeper.services.model_choice import choose_model


class Errands:
    def __init__(self, backend: Backend, flow_calls: FlowCalls, tool_calls: ToolCalls) -> None:
        self._backend = backend
        self._flow_calls = flow_calls
        self._tool_calls = tool_calls

    @activity.defn(name=calls.TRY_MODEL)
    async def try_model(self, id: str) -> calls.Tried:
        began = time.monotonic()
        try:
            model = await choose_model(self._backend, await self._backend.definitions.catalog(), id)
            answer = await complete(
                *model, [Line("user", "Reply with one word: ready")], max_chars=200
            )
        except ModelError as error:
            return calls.Tried(ok=False, detail=str(error))
        return calls.Tried(
            ok=True, detail=f"It answered in {time.monotonic() - began:.1f} s: {answer.text}"
        )

    @activity.defn(name=calls.DRAFT_FLOW)
    async def draft_flow(self, request: calls.DraftRequest) -> calls.Drafted:
        return await drafting.draft_flow(self._backend, request)

    @activity.defn(name=calls.REPEAT_CALL)
    async def repeat_call(self, request: calls.RepeatRequest) -> calls.Tried:
        """Under its first idempotency key. The result goes to the operator, and not to the flow."""
        incident = await self._backend.operations.incident(request.conversation, request.number)
        assert incident
        conversation = await self._backend.conversations.get(incident.conversation)
        if incident.flow_call:
            state = await self._backend.conversations.state(conversation)
            turn = Turn(conversation=conversation.id, state=state, between=True)
            result = await self._flow_calls.again(turn, incident.flow_call)
            status, cause = result.status, result.cause
        else:
            assert incident.model_call
            status, _, cause, *_ = await self._tool_calls.again(
                conversation, incident.model_call, incident.number
            )
        worked = status in ("ok", "unusable")
        return calls.Tried(ok=worked, detail="It went through." if worked else cause)
