"""One reply to one question, with the embedding model that the product uses."""

from datetime import UTC, datetime
from functools import cache

from pydantic import TypeAdapter

from turnkeeper.base.settings import RouterSettings
from turnkeeper.flows.definition import AnySlot
from turnkeeper.models.local_embeddings import embedder
from turnkeeper.understanding.interpreter import try_slot
from turnkeeper.understanding.reply import Situation, prepare

WEDNESDAY = datetime(2027, 1, 13, 12, tzinfo=UTC)
_SLOTS = TypeAdapter(AnySlot)


@cache
def _embed():
    model = embedder(RouterSettings().embedding_model)
    model.start_loading().result()
    return model.embed_now


def read(slot, text, question="", locale="en-US"):
    """`slot` may be just a type."""
    slot = _SLOTS.validate_python({"type": slot} if isinstance(slot, str) else slot)
    return try_slot(slot, prepare(text, Situation(WEDNESDAY, locale, _embed()), question))
