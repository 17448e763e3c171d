"""The steps of classifying finished sessions."""

import logging
import time

from activities.registering import implements
from turnkeeper.analytics import recording
from turnkeeper.analytics.activity_types import (
    CLASSIFY,
    FIND_UNCLASSIFIED,
    REPORT_ENRICHMENT,
    Batch,
    Classified,
    Enriched,
)
from turnkeeper.analytics.classifying import classify
from turnkeeper.analytics.engines.session_rows import SessionRows
from turnkeeper.conversations.model_choice import default_model_if_any
from turnkeeper.conversations.storage.stores import ConversationStores
from turnkeeper.infra import metrics
from turnkeeper.infra.metrics import MetricStore

log = logging.getLogger(__name__)


class Enrichment:
    def __init__(self, stores: ConversationStores, rows: SessionRows, metrics: MetricStore) -> None:
        self._stores = stores
        self._rows = rows
        self._metrics = metrics

    @implements(FIND_UNCLASSIFIED)
    async def find_unclassified(self, skip: int) -> Batch:
        stores, catalog = self._stores, await self._stores.definitions.catalog()
        settings = catalog.settings
        model = await default_model_if_any(stores.local_model, catalog)
        if settings.analytics.engine == "none" or model is None:
            return Batch(obstacle="there is no model" if model is None else "analytics is off")
        await recording.catch_up(stores, self._rows)
        ids = await (await self._rows.current()).unprocessed(skip, settings.enrichment.batch_size)
        return Batch(
            ids=tuple(ids),
            at_once=1
            if model.llm.provider.answers_one_at_a_time
            else settings.enrichment.concurrency,
        )

    @implements(CLASSIFY)
    async def classify(self, id: str) -> Classified:
        began = time.monotonic()
        outcome = await classify(self._stores, self._rows, id)
        metrics.observe("turing_chat_analytics_classify", time.monotonic() - began, outcome=outcome)
        metrics.count("turing_chat_analytics_classifications", outcome=outcome)
        return outcome

    @implements(REPORT_ENRICHMENT)
    async def report_enrichment(self, cycle: Enriched) -> bool:
        status = "success" if cycle.processed else "skipped" if cycle.obstacle else "empty"
        metrics.observe(
            "turing_chat_analytics_enrich_cycle", cycle.elapsed_ms / 1000, status=status
        )
        await self._metrics.save()
        if cycle.processed or cycle.left:
            log.info("Enrichment: %s", cycle.describe())
        return True
