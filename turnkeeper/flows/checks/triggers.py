"""Triggers that are too alike for the router to tell apart."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import Literal

from py_rust_stemmers import SnowballStemmer
from pydantic import ConfigDict

from turnkeeper.base.records import Wire
from turnkeeper.flows.definition import Flow

HIGH, WARNING = 0.6, 0.35
# Words that almost any trigger's description has.
_COMMON = re.compile(
    r"an?|the|to|of|for|and|or|is|has|in|on|with|about|their|who|that|they|wants?|needs?|asks?|"
    r"would|like|visitor|user|customer|o|os|as|uma?|d[eoa]|para|e|ou|que|quer|visitante|usu[aá]rio|"
    r"cliente|el|la|una?|y|quiere"
)


class Conflict(Wire):
    model_config = ConfigDict(frozen=True)

    flows: tuple[str, str]
    similarity: float
    """Jaccard, over the stems of the two descriptions."""
    severity: Literal["HIGH", "WARNING"]
    shared_terms: tuple[str, ...]


def find_conflicts(ids: Iterable[str], flows: Mapping[str, Flow]) -> Iterator[Conflict]:
    terms = {id: _terms(flows[id]) for id in sorted(ids) if id in flows}
    for first, second in combinations(terms, 2):
        shared = terms[first] & terms[second]
        similarity = len(shared) / len(terms[first] | terms[second]) if shared else 0
        if similarity >= WARNING:
            yield Conflict(
                flows=(first, second),
                similarity=round(similarity, 3),
                severity="HIGH" if similarity >= HIGH else "WARNING",
                shared_terms=tuple(sorted(shared)),
            )


def _terms(flow: Flow) -> set[str]:
    words = re.findall(r"\w+", flow.trigger.description.casefold() if flow.trigger else "")
    return set(
        SnowballStemmer("english").stem_words([w for w in words if not _COMMON.fullmatch(w)])
    )
