"""What every worker does on its own. Several doing it at once is harmless."""

import asyncio
import logging
from contextlib import suppress

from turnkeeper.adapters.embeddings import embedder
from turnkeeper.adapters.environment import with_overrides
from turnkeeper.adapters.models.vendors import chat_model
from turnkeeper.services import inbox
from turnkeeper.services.backend import Backend
from turnkeeper.services.model_choice import choose_model
from turnkeeper.services.reading import interpreter
from turnkeeper.services.toolbox import Toolbox

log = logging.getLogger(__name__)

_PERIOD_SECONDS = 3


async def run(backend: Backend, toolbox: Toolbox) -> None:
    while True:
        await asyncio.sleep(_PERIOD_SECONDS)
        try:
            await inbox.sweep(backend)
            await load_ahead(backend)
            await toolbox.tidy(await backend.definitions.catalog())
        # Whatever went wrong, the next round must still happen.
        except Exception as error:
            log.warning("The inbox sweep failed, and will be repeated: %s", error)


async def load_ahead(backend: Backend) -> None:
    """Load providers, embeddings and word lists early, so that no answer or takeover waits."""
    catalog = await backend.definitions.catalog()
    if catalog.flows or any(persona.examples for persona in catalog.personas.values()):
        embedder(with_overrides(catalog.settings).router.embedding_model).start_loading()
    if catalog.flows:
        await asyncio.to_thread(interpreter.load_ahead)
    for llm_id in catalog.llms or [None]:
        # A model that cannot be set up is reported by the turn that needs it.
        with suppress(Exception):
            await asyncio.to_thread(chat_model, (await choose_model(backend, catalog, llm_id)).llm)


async def report_sandbox(backend: Backend, toolbox: Toolbox) -> None:
    if obstacle := await toolbox.sandbox.obstacle():
        log.warning("%s", obstacle)
    await backend.meta.set_sandbox_obstacle(obstacle)
