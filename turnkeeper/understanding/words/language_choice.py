"""Which of a flow's languages a visitor wants: one that they ask for, or plainly write in."""

import re
from collections.abc import Collection
from functools import cache
from typing import NamedTuple

from turnkeeper.languages.language import codes, conventions
from turnkeeper.languages.locales import language_of
from turnkeeper.languages.tokens import fold
from turnkeeper.understanding.words import frequencies

_MOST_WORDS_READ = 60
_FEWEST_WORDS = 3
# What "could we go on in Portuguese, please" is made of, besides the language's name.
_ASKING = frozenset(
    re.findall(
        r"\w+",
        "please pls in to switch change language speak talk write reply answer continue go on can "
        "could do you we i me with prefer would d like rather let s use "
        "por favor em para mudar muda mude idioma lingua falar fala fale podemos pode prefiro "
        "continuar responda voce o "
        "en a al cambiar cambia hablar habla hablas puedes puede prefiero "
        "il vous te plait parler parlez pouvez peut je prefere langue passer "
        "bitte auf sprechen sprichst sie du konnen wir sprache wechseln lieber",
    )
)


class Switch(NamedTuple):
    locale: str
    asked_for: bool
    """The message says nothing else."""


def wanted(text: str, locale: str | None, offered: Collection[str]) -> Switch | None:
    """`offered` are the locales that there is wording for."""
    now, by_language = language_of(locale), {language_of(tag): tag for tag in sorted(offered)}
    if not by_language.keys() - {now}:
        return None
    words = [fold(word) for word in re.findall(r"[^\W\d_]+", text[:1000])][:_MOST_WORDS_READ]
    rest = [word for word in words if word not in _ASKING]
    for language, tag in by_language.items():
        if len(rest) == 1 and rest[0] in _names_of(language):
            return Switch(str(locale) if language == now and locale else _near(tag, locale), True)
    # A capital letter inside a sentence begins a name, which is in no language.
    plain = [fold(w) for w in re.findall(r"(?:^\W*\w|\b[^\W\d_A-ZÀ-Þ])[^\W\d_]*", _prose(text))]
    found = [tag for code, tag in by_language.items() if code != now and _is_in(plain, code, now)]
    return Switch(_near(found[0], locale), False) if len(found) == 1 else None


def _prose(text: str) -> str:
    return re.sub(r"\S*[@/]\S*|^\W+", "", text[:500])


def _is_in(words: list[str], language: str, rather_than: str) -> bool:
    if len(words) < _FEWEST_WORDS:
        return False

    def only_in(one: str, other: str) -> int:
        return sum(
            frequencies.is_everyday(w, one) and not frequencies.is_everyday(w, other) for w in words
        )

    known = sum(frequencies.is_ordinary(word, language) for word in words)
    theirs, ours = only_in(language, rather_than), only_in(rather_than, language)
    return theirs >= max(2, len(words) / 3, 4 * ours) and known >= 0.8 * len(words)


@cache
def _names_of(language: str) -> set[str]:
    names = (conventions(code).languages.get(language) for code in (*codes(), language))
    return {fold(name) for name in names if name}


def _near(tag: str, locale: str | None) -> str:
    """The visitor's country stays, since phone numbers and dates are read by it."""
    region = conventions(locale).territory
    return tag if "-" in tag or not region else f"{tag}-{region}"
