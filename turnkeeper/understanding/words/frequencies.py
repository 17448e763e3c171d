"""Which words are ordinary in a language, and which are known as people's names."""

import importlib
import pkgutil
from functools import cache

from turnkeeper.languages.language import codes
from turnkeeper.languages.tokens import fold

# Shares of all written words. "Banana" and "steam" are ordinary; "once" and "war" are everyday.
_ORDINARY = 2e-6
_EVERYDAY = 3e-5


def is_ordinary(word: str, language: str) -> bool:
    return word in _words_from(language, _ORDINARY)


def is_everyday(word: str, language: str) -> bool:
    return word in _words_from(language, _EVERYDAY)


@cache
def _words_from(language: str, least: float) -> frozenset[str]:
    import wordfreq

    if not (file := wordfreq.available_languages("small").get(language)):
        return frozenset()
    buckets = enumerate(wordfreq.read_cBpack(file))
    common = (words for index, words in buckets if wordfreq.cB_to_freq(-index) >= least)
    return frozenset(fold(word) for words in common for word in words)


@cache
def personal_names() -> frozenset[str]:
    """Faker's lists, which come from censuses, for the countries of our languages."""
    from faker.providers import person

    names: set[str] = set()
    for module in pkgutil.iter_modules(person.__path__):
        if module.name.partition("_")[0] in codes():
            lists = vars(importlib.import_module(f"{person.__name__}.{module.name}").Provider)
            for key, listed in lists.items():
                if "_names" in key and isinstance(listed, tuple | list | dict):
                    names.update(map(fold, listed))
    return frozenset(names)
