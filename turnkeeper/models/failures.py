"""The exceptions of four client libraries, turned into one that names the cause."""

import re
from collections.abc import Iterator
from typing import Any

from turnkeeper.infra.http.retry_after import pause_asked_for
from turnkeeper.models.clients import MissingKeyError, api_key, key_variable
from turnkeeper.models.errors import ModelError, context_overflow
from turnkeeper.models.instances import KeyedLlm, LlmInstance

_OVERFLOW = re.compile(r"context[ _](length|window|size)|prompt is too long|too many tokens", re.I)
_BAD_KEY = re.compile(r"API[ _]key[ _](not valid|invalid|expired)", re.I)
_NO_VISION = re.compile(r"image|vision|multi-?modal", re.I)
_NO_TOOLS = re.compile(
    r"(not|n't|no|un)\W?support\w*\W+(\w+\W+){0,3}(tool|function)|--enable-auto-tool|--jinja"
    r"|(tools?|function.call\w*)\W+(\w+\W+){0,3}(not |un)support",
    re.I,
)


def lacking(error: Exception, id: str, *, images: bool, tools: bool) -> ModelError | None:
    """Whether the provider refused the images or the tools that it was sent."""
    if next(filter(None, map(_status, _chain(error))), None) not in (400, 404, 415, 422, 500, 501):
        return None
    if tools and _NO_TOOLS.search(str(error)):
        return ModelError("model_lacks_tools", f"The model {id!r} cannot call tools.")
    if images and _NO_VISION.search(str(error)):
        return ModelError("model_lacks_vision", f"The model {id!r} cannot see images.")
    return None


def explain(error: Exception, id: str, llm: LlmInstance) -> ModelError:
    subject = f"The model {id!r}"
    chain = list(_chain(error))
    kinds = {kind.__name__ for link in chain for kind in type(link).__mro__}
    status = next(filter(None, map(_status, chain)), None)
    if isinstance(error, MissingKeyError):
        message = f"{subject} has no API key: set {error} where the worker runs."
        return ModelError("model_key_missing", message)
    if status in (401, 403) or (status == 400 and _BAD_KEY.search(str(error))):
        variable = key_variable(llm)
        remedy = f"Check {variable}." if variable else "Name one in api_key_env."
        remedy = "Store another." if isinstance(llm, KeyedLlm) else remedy
        message = f"{subject} failed authentication: its API key was refused (HTTP {status})."
        return ModelError("model_key_refused", f"{message} {remedy}")
    if status == 429 and "insufficient_quota" in str(error):
        return ModelError("model_quota_exceeded", f"{subject} has used up its quota (HTTP 429).")
    if status == 429:
        message = f"{subject} is over its rate limit (HTTP 429)."
        return ModelError("model_rate_limited", message, transient=True, retry_after=_pause(chain))
    if "ContextOverflowError" in kinds or status == 413 or _OVERFLOW.search(str(error)):
        return context_overflow(id)
    if status == 404:
        message = f"{subject} was not found (HTTP 404): check its url, and the name {llm.model!r}."
        return ModelError("model_not_found", message)
    if status and status < 500 and status not in (408, 409):
        message = f"{subject} rejected the request (HTTP {status}): {_quote(error, llm)}"
        return ModelError("model_rejected_request", message)
    code, what = _transient_cause(status, kinds)
    return ModelError(code, f"{subject} {what}.", transient=True, retry_after=_pause(chain))


def _transient_cause(status: int | None, kinds: set[str]) -> tuple[str, str]:
    # By name, because the libraries are split between httpx and httpx2 and are imported lazily.
    if status:
        return "model_unavailable", f"is unavailable: its provider answered HTTP {status}"
    if kinds & {"ConnectError", "ConnectTimeout", "ConnectionRefusedError"}:
        return "model_unreachable", "is unreachable: the connection to its provider failed"
    if kinds & {"TimeoutError", "TimeoutException"}:
        return "model_timeout", "timed out: its provider went silent"
    if kinds & {"IncompleteStreamError", "TransportError"}:
        return "model_stream_cut", "was cut off before it finished its answer"
    return "model_unavailable", "failed: its provider sent an error or a malformed stream"


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__


def _status(error: BaseException) -> int | None:
    status = getattr(error, "status_code", None) or getattr(error, "code", None)
    return status if isinstance(status, int) and 400 <= status < 600 else None


def _pause(chain: list[BaseException]) -> float | None:
    """How long the provider asked us to wait."""
    for link in chain:
        headers: Any = getattr(getattr(link, "response", None), "headers", None) or {}
        if (seconds := pause_asked_for(headers)) is not None:
            return seconds
        if in_google_body := re.search(r"retryDelay\W+(\d+(?:\.\d+)?)s", str(link)):
            return float(in_google_body[1])
    return None


def _quote(error: Exception, llm: LlmInstance) -> str:
    """The provider's own words, made fit for a visitor to see."""
    body = getattr(error, "body", None)
    body = body.get("error", body) if isinstance(body, dict) else None
    text = str(body.get("message", error) if isinstance(body, dict) else error)
    if key := api_key(llm):
        text = text.replace(key, "[key]")
    return text[:300].encode(errors="replace").decode()
