"""Text as BM25 sees it. Qdrant supplies the inverse document frequencies."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from zlib import crc32

from turnkeeper.languages.tokens import stem

_K1, _B = 1.2, 0.75
_USUAL_LENGTH = 45
# Two words in a row count for this much, besides each by itself.
_PAIR_WEIGHT = 0.3
# Scripts with no spaces are indexed as overlapping pairs of characters.
_UNSPACED = r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]"
_WORD = re.compile(rf"{_UNSPACED}+|(?:(?!{_UNSPACED})[^\W_])+")
_COMMON = {
    "en": """a an and are as at be been by can could did do does for from had has have how i if in
        into is it its many me much my of on or our s should that the their there these this those
        to was we were what when where which who whom whose why will with would you your""",
    "pt": """a as com como da das de do dos e em eu meu minha na nas no nos o onde os ou para por
        qual quais quando que quem se sao um uma""",
    "es": """a al como con cual cuando de del donde el en es la las lo los mi o para por que quien
        se son un una y""",
}
# Stored indexes hold these terms, so how they are folded and stemmed cannot change.
_STEMMED = ("en", "pt", "es", "fr", "de")
_STOP_WORDS = {language: frozenset(text.split()) for language, text in _COMMON.items()}


def terms(text: str, language: str) -> list[str]:
    found: list[str] = []
    for word in _WORD.findall(_folded(text)):
        if len(word) > 1 and re.match(_UNSPACED, word):
            found += map("".join, pairwise(word))
        elif word not in _STOP_WORDS.get(language, ()):
            found.append(stem(word, language if language in _STEMMED else "en"))
    return found


def chunk_weights(text: str, language: str) -> dict[int, float]:
    found = terms(text, language)
    damping = _K1 * (1 - _B + _B * len(found) / _USUAL_LENGTH)
    counts = Counter(map(_number, (*found, *map(" ".join, pairwise(found)))))
    return {term: count * (_K1 + 1) / (count + damping) for term, count in counts.items()}


def query_weights(text: str, languages: Iterable[str]) -> dict[int, float]:
    weights: dict[int, float] = {}
    for found in (terms(text, language) for language in languages):
        weights |= {_number(" ".join(pair)): _PAIR_WEIGHT for pair in pairwise(found)}
        weights |= dict.fromkeys(map(_number, found), 1)
    return weights


def coverage(query: str, text: str, language: str) -> float:
    """The share of the query's words that the text has."""
    wanted = set(terms(query, language))
    return len(wanted & set(terms(text, language))) / len(wanted) if wanted else 0


def _folded(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return "".join(char for char in decomposed if not unicodedata.combining(char))


def _number(term: str) -> int:
    return crc32(term.encode(errors="replace"))
