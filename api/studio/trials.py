"""For a designer's editor: trying the slot reader, and the schemas of project files."""

import asyncio
import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from pydantic import Field

from api.http.bodies import Body
from api.http.context import current_backend
from api.http.endpoint import Routes
from api.http.responses import Download
from turnkeeper.base.errors import Code, RefusedError
from turnkeeper.base.records import Wire
from turnkeeper.flows.definition import AnySlot
from turnkeeper.flows.fields import TimeZone
from turnkeeper.flows.slots.base import SlotValue
from turnkeeper.languages.locales import Locale
from turnkeeper.models.local_embeddings import embedder
from turnkeeper.studio.schemas import SCHEMAS, json_schema
from turnkeeper.understanding.interpreter import try_slot
from turnkeeper.understanding.reply import Situation, prepare

routes = Routes("trials")


class SlotTrial(Body):
    slot: AnySlot
    """As in a flow file."""
    question: str = Field("", max_length=8000)
    answer: str
    now: datetime | None = None
    """In `timezone`, unless it has an offset."""
    timezone: TimeZone | None = None
    locale: Locale | None = None


class SlotReading(Wire):
    """At most one is set. With neither, the flow would ask again, or ask the model."""

    value: SlotValue
    """What the flow would store."""
    guess: SlotValue
    """What it would ask the visitor to confirm."""


@routes.post("/slots/try", "viewer")
async def try_reading(body: SlotTrial) -> SlotReading:
    """Read an answer as a conversation would, without the model."""
    now = body.now or datetime.now(UTC)
    if not 1900 <= now.year <= 3000:
        raise RefusedError(Code.INVALID_REQUEST, "now: must be between the years 1900 and 3000.")
    zone = ZoneInfo(body.timezone) if body.timezone else now.tzinfo or UTC
    now = now.astimezone(zone) if now.tzinfo else now.replace(tzinfo=zone)
    model = embedder((await current_backend().definitions.settings()).router.embedding_model)
    situation = Situation(now, body.locale, model.embed_now)
    reply = await asyncio.to_thread(prepare, body.answer, situation, body.question)
    value, guess = await asyncio.to_thread(try_slot, body.slot, reply)
    return SlotReading(value=value, guess=guess)


@routes.get("/schemas/<kind>.json", "monitor", visitors=True)
async def schema(kind: str) -> Download:
    """The JSON Schema of a kind of project file. Editors send no key."""
    if kind not in SCHEMAS:
        raise RefusedError(Code.DEFINITION_NOT_FOUND, f"The schemas are: {', '.join(SCHEMAS)}.")
    return Download(json.dumps(json_schema(kind)), content_type="application/schema+json")
