"""A request through a connection: for an http node, to undo one, or to validate an answer."""

from __future__ import annotations

import asyncio
import json
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, Self

from jinja2 import Undefined
from pydantic import AfterValidator, Field, JsonValue, WithJsonSchema, model_validator

from turnkeeper.base.exchanges import READING_METHODS, Exchange, Method, Reply, Request, judged
from turnkeeper.base.json_values import check_json
from turnkeeper.base.records import Identifier
from turnkeeper.connections.requests import (
    HeaderName,
    ParameterName,
    RequestError,
    Sendable,
    as_segment,
    check_path,
)
from turnkeeper.flows.actions import replies
from turnkeeper.flows.actions.base import Action, Undo
from turnkeeper.flows.actions.outside import Outside, Repetition
from turnkeeper.flows.computing import expressions, templates
from turnkeeper.flows.computing.errors import ExpressionError, TemplateError
from turnkeeper.flows.computing.scope import Scope
from turnkeeper.flows.fields import Expression, Keys, SlotValue
from turnkeeper.flows.inputs import Returned
from turnkeeper.languages.locales import ANY_LOCALE

if TYPE_CHECKING:
    from turnkeeper.flows.slots.base import Slot

_GONE = (404, 410)
# These are about the value. Any other failure is about us, or about the service.
_VERDICTS = (400, 404, 409, 410, 422)
_LONGEST_WAIT_SECONDS = 60


def _leaves(body: JsonValue, at: Keys = ("body",)) -> Iterator[tuple[Keys, str]]:
    if isinstance(body, dict | list):
        for key, child in body.items() if isinstance(body, dict) else enumerate(body):
            yield from _leaves(child, (*at, str(key)))
    else:
        # A number, true, false and null are the same in CEL as in JSON.
        yield at, body if isinstance(body, str) else json.dumps(body)


def _filled(body: JsonValue, values: Iterator[SlotValue]) -> SlotValue:
    """`values` are in the order of `_leaves`."""
    if isinstance(body, dict):
        return {key: _filled(child, values) for key, child in body.items()}
    return [_filled(item, values) for item in body] if isinstance(body, list) else next(values)


def _check_body(body: JsonValue) -> JsonValue:
    check_json(body, max_bytes=32_000, max_depth=8, as_sent=True)
    if not all(0 < len(source) <= 1000 for _, source in _leaves(body)):
        raise ValueError("""needs expressions of 1 to 1,000 characters. Empty text is "''\"""")
    return body


def _check_written_path(path: str) -> str:
    plain = re.sub(r"\{\{.*?\}\}", "x", re.sub(r"(?s)\{%.*?%\}", "", path), flags=re.DOTALL)
    try:
        check_path(plain)
    except RequestError as error:
        raise ValueError(str(error).removeprefix("its path ")) from None
    return path


def _segment(value: Any) -> str:
    # A key that a record lacks may be the name of a method of `dict`.
    is_missing = isinstance(value, Undefined) or callable(value)
    value = value.isoformat() if isinstance(value, datetime) else value
    return as_segment(None if is_missing else value)


_BODY_SHAPES = [{"type": kind} for kind in ("object", "string", "array", "null")]


class HttpRequest(Action, Sendable):
    connection: Identifier | None = None
    path: Annotated[str, Field(max_length=1000), AfterValidator(_check_written_path)] = ""
    """Below the connection's url, like /bookings/{{ booking.id }}. Each value is one segment."""
    query: dict[ParameterName, Expression] = Field({}, max_length=50)
    headers: dict[HeaderName, Expression] = Field({}, max_length=20)
    body: Annotated[
        JsonValue, AfterValidator(_check_body), WithJsonSchema({"anyOf": _BODY_SHAPES})
    ] = None
    """Expressions by name, which may be nested, or one expression for the whole body."""
    retries: int = Field(2, ge=0, le=10)
    """For a request that is safe to repeat."""

    @model_validator(mode="after")
    def _check_method(self) -> Self:
        if self.body is not None and self.method in READING_METHODS:
            raise ValueError(f"is a {self.method}, which has no body. Use 'query', or a POST")
        return self

    def expressions(self) -> dict[Keys, str]:
        return {
            **{("query", name): source for name, source in self.query.items()},
            **{("headers", name): source for name, source in self.headers.items()},
            **({} if self.body is None else dict(_leaves(self.body))),
        }

    def texts(self) -> dict[Keys, dict[str, str]]:
        return {("path",): {ANY_LOCALE: self.path}} if self.path else {}

    def arguments_in(self, scope: Scope) -> dict[str, SlotValue]:
        try:
            path = check_path(templates.render(self.path, scope, write=_segment))
        except (TemplateError, RequestError) as error:
            raise ExpressionError(str(error)) from error
        arguments: dict[str, SlotValue] = {"method": self.method, "path": path}
        for part, sources in (("query", self.query), ("headers", self.headers)):
            if sources:
                arguments[part] = expressions.evaluate_all(sources, scope)
        if self.body is not None:
            leaves = {str(place): source for place, (_, source) in enumerate(_leaves(self.body))}
            values = expressions.evaluate_all(leaves, scope)
            arguments["body"] = _filled(self.body, (values[place] for place in leaves))
        return arguments

    def as_request(self, arguments: Mapping[str, Any]) -> Request:
        query, headers = arguments.get("query", {}), arguments.get("headers", {})
        return Request(
            self.method, arguments["path"], query, headers, arguments.get("body"), self.body_format
        )

    def repetition(self, outside: Outside) -> Repetition:
        if not self.is_safe_to_repeat:
            return "never"
        return "harmless" if self.only_reads else "deduplicated"

    async def perform(self, outside: Outside) -> Returned:
        request = self.as_request(outside.effect.arguments)
        # A worker that was lost may have sent it.
        was_unanswered = outside.attempt > 1
        while True:
            sent = await outside.send(str(self.connection), request)
            was_unanswered |= sent.in_doubt and not sent.reply
            pause = sent.reply and sent.reply.retry_after
            if not (self._tries_again(sent) and await outside.wait_to_retry(self.retries, pause)):
                break
        if was_unanswered and self._finds_it_gone(sent):
            sent = Exchange(Reply(204))
        # Only a firm answer says what became of an earlier try.
        is_open = was_unanswered and (sent.transient or not sent.reply)
        # In a thread, since `pick` may work through a megabyte.
        arguments, scope = outside.effect.arguments, outside.scope
        return await asyncio.to_thread(self._result, sent, arguments, scope, outside.into, is_open)

    def as_stubbed(
        self, stub: Returned, reply: SlotValue, arguments: Mapping[str, SlotValue], scope: Scope
    ) -> Returned:
        code = stub.code or (200 if stub.status == "ok" else None)
        if code is None:
            return stub.but(repeatable=self.only_reads)
        sent = judged(Reply(code, value=reply))
        result = self._result(sent, arguments, scope, None, is_open=False, picks=reply is not None)
        value = stub.value if reply is None else result.value
        return result.but(value=value if result.status == "ok" else None)

    def _tries_again(self, sent: Exchange) -> bool:
        pause = (sent.reply and sent.reply.retry_after) or 0
        return self.is_safe_to_repeat and sent.transient and pause <= _LONGEST_WAIT_SECONDS

    def _finds_it_gone(self, sent: Exchange) -> bool:
        return self.method == "DELETE" and sent.reply is not None and sent.reply.status in _GONE

    def expects(self, code: int) -> bool:
        """Whether the flow has a meaning for that status, which then says that nothing was done."""
        return False

    def _result(
        self,
        sent: Exchange,
        arguments: Mapping[str, SlotValue],
        scope: Scope,
        slot: Slot | None,
        is_open: bool,
        picks: bool = True,
    ) -> Returned:
        code = sent.reply.status if sent.reply else None
        scope = scope.plus(held) if isinstance(held := arguments.get("pick"), dict) else scope
        if result := self.taken(sent, scope if picks else None, slot):
            return result.but(code=code, repeatable=self.only_reads)
        in_doubt = is_open or (sent.in_doubt and not (code and self.expects(code)))
        cause = f"the request to {self.connection!r} failed: {sent.problem}"
        if in_doubt and not self.only_reads:
            cause += ", and it may have had its effect"
            return Returned(status="unknown", cause=cause, repeatable=False)
        return Returned(status="failed", cause=cause, code=code)

    def taken(self, sent: Exchange, scope: Scope | None, slot: Slot | None) -> Returned | None:
        """None for a failure. Without `scope`, there is no reply to pick from."""
        return None if sent.problem else Returned()


class HttpAction(HttpRequest):
    """One whose reply is wanted."""

    pick: Expression | None = None
    """The part of `reply` to keep, like reply.items.map(i, i.name). A slot holds 16 KB."""

    def expressions(self) -> dict[Keys, str]:
        return super().expressions() | ({("pick",): self.pick} if self.pick else {})

    def arguments_in(self, scope: Scope) -> dict[str, SlotValue]:
        # What `pick` reads decides the result too, so a backtest has to compare it.
        names = (expressions.names_in(self.pick) - {"reply"}) & {*scope.values} if self.pick else ()
        held: dict[str, SlotValue] = {name: scope.values[name] for name in sorted(names)}
        return super().arguments_in(scope) | ({"pick": held} if held else {})

    def picked(self, reply: Reply, scope: Scope) -> Returned:
        if reply.unreadable:
            return Returned(status="unusable", cause=f"its reply {reply.unreadable}")
        if not self.pick:
            return Returned(value=reply.value)
        try:
            with_reply = scope.plus({"reply": reply.value})
            return Returned(value=expressions.value_of(self.pick, with_reply))
        except ExpressionError as error:
            return Returned(status="unusable", cause=f"its pick failed: {error}")

    def taken(self, sent: Exchange, scope: Scope | None, slot: Slot | None) -> Returned | None:
        if sent.problem or not sent.reply:
            return None
        if scope is None:
            return Returned()
        if slot and not self.pick:
            return replies.result_of(sent.reply, slot)
        return self.picked(sent.reply, scope)


class HttpCheck(HttpAction):
    """For a slot's rule, to which a refusal is an answer too."""

    connection: Identifier

    def taken(self, sent: Exchange, scope: Scope | None, slot: Slot | None) -> Returned | None:
        if not (sent.reply and sent.reply.status in _VERDICTS):
            return super().taken(sent, scope, slot)
        # An error page that is too long to keep does not spoil the verdict.
        return Returned(value=self.fit_for_history(Returned(value=sent.reply.value)).value)


class HttpUndo(Undo, HttpRequest):
    connection: Identifier | None = None
    """By default, the node's."""
    method: Method
    retries: int = Field(10, ge=0, le=20)
    """For a request that is safe to repeat. Ten take about four minutes."""

    def taken(self, sent: Exchange, scope: Scope | None, slot: Slot | None) -> Returned | None:
        return Returned() if self._finds_it_gone(sent) else super().taken(sent, scope, slot)
