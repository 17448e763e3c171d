"""What the workflows of enrichment send and get back.

These are recorded in histories: a name never changes, and a new field needs a default.
"""

from collections.abc import Sequence
from typing import Any, Literal, Self, cast

from turnkeeper.base.activity_refs import ActivityRef
from turnkeeper.base.records import Record

ENRICHMENT_WORKFLOW = "enrichment"
Classified = Literal["classified", "unclassified", "empty_transcript", "skipped", "error"]


class Batch(Record):
    ids: tuple[str, ...] = ()
    at_once: int = 1
    obstacle: str = ""


class Enriched(Record):
    classified: int = 0
    unclassified: int = 0
    left: int = 0
    """For a later cycle, because the model failed."""
    elapsed_ms: int = 0
    obstacle: str = ""

    @property
    def processed(self) -> int:
        return self.classified + self.unclassified

    def plus(self, outcomes: Sequence[Classified], milliseconds: int) -> Self:
        junk = outcomes.count("unclassified") + outcomes.count("empty_transcript")
        return self.but(
            classified=self.classified + outcomes.count("classified"),
            unclassified=self.unclassified + junk,
            left=self.left + outcomes.count("error"),
            elapsed_ms=self.elapsed_ms + milliseconds,
        )

    def describe(self) -> str:
        counts = f"classified={self.classified} unclassified={self.unclassified}"
        rest = f" (any others are left for later: {self.obstacle})" if self.obstacle else ""
        return f"processed={self.processed} {counts} elapsedMs={self.elapsed_ms}{rest}"


FIND_UNCLASSIFIED = ActivityRef("find_unclassified", int, Batch)
CLASSIFY: ActivityRef[str, Classified] = ActivityRef("classify", str, cast(Any, str))
REPORT_ENRICHMENT = ActivityRef("report_enrichment", Enriched, bool)
