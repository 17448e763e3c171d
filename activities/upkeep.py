"""The steps of enrichment, retention and erasure."""

import logging
import time
from datetime import UTC, datetime, timedelta

from temporalio import activity

from turnkeeper.adapters import metrics
from turnkeeper.core import calls
from turnkeeper.services.analytics import erasing, recording
from turnkeeper.services.analytics.classifying import classify
from turnkeeper.services.backend import Backend
from turnkeeper.services.model_choice import default_model_if_any

log = logging.getLogger(__name__)

_EXPIRED_AT_ONCE = 50


class Upkeep:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    @activity.defn(name=calls.FIND_UNCLASSIFIED)
    async def find_unclassified(self, skip: int) -> calls.Batch:
        backend, settings = self._backend, await self._backend.settings()
        model = await default_model_if_any(backend)
        if settings.analytics.engine == "none" or model is None:
            return calls.Batch(
                obstacle="there is no model" if model is None else "analytics is off"
            )
        await recording.catch_up(backend)
        ids = await (await backend.sessions()).unprocessed(skip, settings.enrichment.batch_size)
        return calls.Batch(
            ids=tuple(ids),
            at_once=1 if model.llm.vendor == "ollama" else settings.enrichment.concurrency,
        )

    @activity.defn(name=calls.CLASSIFY)
    async def classify(self, id: str) -> calls.Classified:
        began = time.monotonic()
        outcome = await classify(self._backend, id)
        metrics.observe("turing_chat_analytics_classify", time.monotonic() - began, outcome=outcome)
        metrics.count("turing_chat_analytics_classifications", outcome=outcome)
        return outcome

    @activity.defn(name=calls.REPORT_ENRICHMENT)
    async def report_enrichment(self, cycle: calls.Enriched) -> bool:
        status = "success" if cycle.processed else "skipped" if cycle.obstacle else "empty"
        metrics.observe(
            "turing_chat_analytics_enrich_cycle", cycle.elapsed_ms / 1000, status=status
        )
        await self._backend.metrics.save()
        if cycle.processed or cycle.left:
            log.info("Enrichment: %s", cycle.describe())
        return True

    @activity.defn(name=calls.EXPIRE)
    async def expire(self, so_far: calls.Expired) -> calls.Expired:
        """One page. What a failed attempt entombed is counted by its mark, so exactly once."""
        backend = self._backend
        if so_far.before is None:
            so_far = await self._begin_retention(so_far)
        if so_far.before is None:
            return so_far.but(after=None)
        ids = await backend.erasures.idle(so_far.before, so_far.after or "", _EXPIRED_AT_ONCE)
        expired = [id for id in ids if await erasing.has_expired(backend, id, so_far.before)]
        for id in expired * (not so_far.dry_run):
            await erasing.begin(backend, id, "session", so_far.mark)
        total = (
            so_far.sessions + len(expired)
            if so_far.dry_run
            else await backend.erasures.count_entombed(so_far.mark)
        )
        result = so_far.but(sessions=total, after=ids[-1] if ids else None)
        if not ids:
            log.info("Retention: %s", result.describe())
        return result

    @activity.defn(name=calls.SWEEP)
    async def sweep(self, erasure: calls.Erasure) -> bool:
        """Whether Temporal still had runs."""
        had_runs = await erasing.sweep(self._backend, erasure.conversation)
        if not had_runs:
            await self._backend.erasures.mark_swept(
                erasure.conversation, erasure.depth, finally_=erasure.last
            )
        return had_runs

    async def _begin_retention(self, cycle: calls.Expired) -> calls.Expired:
        backend, now = self._backend, datetime.now(UTC)
        settings = (await backend.settings()).retention
        cycle = cycle.but(dry_run=cycle.dry_run or settings.dry_run)
        await recording.catch_up(backend)
        if settings.submission_days:
            before = now - timedelta(days=settings.submission_days)
            cycle = cycle.but(
                submissions=await backend.erasures.expire_submissions(before, dry_run=cycle.dry_run)
            )
        return cycle.but(before=now - timedelta(days=settings.days) if settings.days else None)
