"""Where a flow posts its data, for a webhook node or a reminder, and how."""

from __future__ import annotations

import json
from typing import Self

from pydantic import Field, model_validator

from turnkeeper.base.records import VariableName, WebAddress
from turnkeeper.flows.actions import replies
from turnkeeper.flows.actions.base import Action, Undo
from turnkeeper.flows.actions.outside import Outside, Repetition
from turnkeeper.flows.computing import expressions
from turnkeeper.flows.computing.scope import Scope
from turnkeeper.flows.fields import Duration, Expression, Keys, SlotName, SlotValue
from turnkeeper.flows.form_hints import begins_with
from turnkeeper.flows.inputs import Returned


class WebhookTarget(Action):
    url: WebAddress | None = None
    url_env: VariableName | None = None
    """For an address that is itself a secret, or that differs between installations."""
    secret_env: VariableName | None = None
    body: dict[SlotName, Expression] | None = Field(None, max_length=100)
    """By default, every slot of the flow."""
    retries: int = Field(4, ge=0, le=10)
    timeout: Duration = 10

    @model_validator(mode="after")
    def _check_address(self) -> Self:
        if bool(self.url) == bool(self.url_env):
            raise ValueError("needs either url or url_env. Give it one of them")
        return self

    def expressions(self) -> dict[Keys, str]:
        return {("body", key): source for key, source in (self.body or {}).items()}

    def arguments_in(self, scope: Scope) -> dict[str, SlotValue]:
        if self.body is None:
            return {
                name: scope.values[name] for name in sorted({*scope.declared} & {*scope.values})
            }
        return expressions.evaluate_all(self.body, scope)

    def repetition(self, outside: Outside) -> Repetition:
        return "deduplicated"

    async def perform(self, outside: Outside) -> Returned:
        secret_variable, effect = self.secret_env or "TURNKEEPER_WEBHOOK_SECRET", outside.effect
        url = self.url or outside.variable(str(self.url_env))
        secret = outside.variable(secret_variable)
        if not (url and secret):
            unset = secret_variable if url else self.url_env
            cause = f"the webhook needs {unset}, which is not set or is a connection's secret"
            return Returned(status="failed", cause=cause)
        flow = effect.place.flow
        body = {
            "type": f"flow.{effect.kind}",
            "conversationId": outside.conversation_id,
            "flow": {"id": flow.id, "version": flow.version, "node": effect.place.node},
            "data": effect.arguments,
        }
        while (sent := await outside.post(url, secret, json.dumps(body), self.timeout)).problem:
            if not (sent.transient and await outside.wait_to_retry(self.retries, sent.retry_after)):
                return Returned(status="failed", cause=f"the webhook failed: {sent.problem}")
        return replies.result_of(sent.reply, outside.into).but(repeatable=False)


class WebhookUndo(Undo, WebhookTarget):
    model_config = begins_with("url", "body", "say")
