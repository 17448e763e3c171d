"""Asking a model something that no visitor watches being written."""

import asyncio
import json
import re
from typing import Any

from turnkeeper.infra.retrying import retrying_after
from turnkeeper.models.context_window import Line
from turnkeeper.models.errors import ModelError
from turnkeeper.models.instances import Chosen
from turnkeeper.models.streaming import complete

# A visitor is waiting, and there is always something to fall back on.
_SECONDS_FOR_JSON = 30


async def ask_with_retries(model: Chosen, prompt: list[Line], max_chars: int) -> str:
    def pause_for(error: BaseException, failures: int) -> float | None:
        most = model.llm.max_retries
        return error.retry_delay(failures, most) if isinstance(error, ModelError) else None

    answer = await retrying_after(pause_for)(complete)(*model, prompt, max_chars=max_chars)
    return answer.text.strip()


async def ask_for_json(
    model: Chosen,
    instructions: str,
    request: dict[str, Any],
    schema: dict[str, Any],
    images: tuple[str, ...] = (),
) -> dict[str, Any] | None:
    """None if the model fails, is slow or answers with something else. Check what it returns."""
    asked = Line("user", json.dumps(request, ensure_ascii=False), images=images)
    prompt = [Line("system", instructions), asked]
    try:
        async with asyncio.timeout(_SECONDS_FOR_JSON):
            return await json_answer(model, prompt, schema)
    except (ModelError, TimeoutError):
        return None


async def json_answer(
    model: Chosen, prompt: list[Line], schema: dict[str, Any]
) -> dict[str, Any] | None:
    try:
        answer = await complete(*model, prompt, max_chars=20_000, schema=schema)
    except ModelError as error:
        # Not every compatible server takes a schema.
        if error.code != "model_rejected_request":
            raise
        answer = await complete(*model, prompt, max_chars=20_000)
    return first_object(answer.text)


def first_object(text: str) -> dict[str, Any] | None:
    """Past any reasoning, fences and chatter."""
    text = text.rpartition("</think>")[2].partition("<think>")[0]
    for start in list(re.finditer(r"\{", text))[:20]:
        try:
            found: dict[str, Any] = json.JSONDecoder().raw_decode(text, start.start())[0]
        except (ValueError, RecursionError):
            continue
        return found
    return None
