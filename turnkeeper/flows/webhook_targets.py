"""Where a flow posts its data, for a webhook node or a reminder, and how."""

from __future__ import annotations

import json
from contextlib import suppress
from typing import TYPE_CHECKING, Self

from pydantic import Field, model_validator
from pydantic_core import from_json

from turnkeeper.base.records import Authored, VariableName, WebAddress
from turnkeeper.flows import expressions
from turnkeeper.flows.fields import Duration, Expression, SlotName
from turnkeeper.flows.inputs import Returned
from turnkeeper.flows.outside import Outside
from turnkeeper.flows.slots.base import SlotValue

if TYPE_CHECKING:
    from turnkeeper.flows.running.ledger import Ledger


class WebhookTarget(Authored):
    url: WebAddress | None = None
    url_env: VariableName | None = None
    """For an address that is itself a secret, or that differs between installations."""
    secret_env: VariableName | None = None
    body: dict[SlotName, Expression] | None = Field(None, max_length=100)
    """By default, every slot of the flow."""
    retries: int = Field(4, ge=0, le=10)
    timeout: Duration = Field(10, le=300)

    @model_validator(mode="after")
    def _check_address(self) -> Self:
        if bool(self.url) == bool(self.url_env):
            raise ValueError("needs either url or url_env. Give it one of them")
        return self

    def data(self, ledger: Ledger) -> dict[str, SlotValue]:
        if self.body is None:
            return ledger.values_of(ledger.flow.slots)
        return expressions.evaluate_all(self.body, ledger.slots)

    async def send(self, outside: Outside) -> Returned:
        secret_variable, effect = self.secret_env or "TURNKEEPER_WEBHOOK_SECRET", outside.effect
        url = self.url or outside.variable(str(self.url_env))
        secret = outside.variable(secret_variable)
        if not (url and secret):
            unset = secret_variable if url else self.url_env
            return Returned(status="failed", cause=f"the webhook needs {unset}, which is not set")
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
        return Returned(value=_parsed(sent.body), repeatable=False)


def _parsed(body: bytes) -> SlotValue:
    with suppress(ValueError):
        parsed: SlotValue = from_json(body)
        return parsed
    return body.decode(errors="replace") or None
