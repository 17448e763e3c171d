"""Masking forbidden terms in text that arrives piece by piece."""

import unicodedata
from functools import lru_cache

import regex

MASK = "[redacted]"

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}"
# A letter of a script in which spaces set words apart.
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--[{_UNSPACED}]]"
# Emphasis and zero-width characters, which a reader does not see inside a word.
_UNSEEN = r"[\p{Cf}*_~`]{0,6}"
_BETWEEN_WORDS = r"[\s\p{Pd}\p{Cf}*_~`]{1,12}"


class Censor:
    """Text is held back only for as long as it could still become a term."""

    def __init__(self, terms: tuple[str, ...]) -> None:
        self._pattern = _compile(terms) if terms else None
        self._before = ""
        self._held = ""

    def feed(self, piece: str) -> str:
        return self._release(piece, more_may_come=True) if self._pattern else piece

    def flush(self) -> str:
        return self._release("", more_may_come=False) if self._pattern else ""

    def _release(self, piece: str, *, more_may_come: bool) -> str:
        assert self._pattern
        text, at, released = self._before + self._held + piece, len(self._before), []
        while at < len(text):
            found = self._next(text, at, more_may_come)
            released.append(text[at : found.start() if found else len(text)])
            at = found.start() if found else len(text)
            if not found or (more_may_come and found.end() == len(text)):
                break
            released.append(MASK)
            at = found.end()
        self._before, self._held = text[max(at - 1, 0) : at], text[at:]
        return "".join(released)

    def _next(self, text: str, at: int, more_may_come: bool) -> "regex.Match[str] | None":
        assert self._pattern
        if not more_may_come:
            return self._pattern[0].search(text, at)
        # A search prefers any whole match, even a later or shorter one, to one that is under way.
        whole = self._pattern[0].search(text, at)
        begun = self._pattern[1].search(text, at, partial=True)
        return begun if begun and (not whole or begun.start() <= whole.start()) else whole


def censored(text: str, terms: tuple[str, ...]) -> str:
    censor = Censor(terms)
    return censor.feed(text) + censor.flush()


@lru_cache(maxsize=256)
def _compile(terms: tuple[str, ...]) -> tuple["regex.Pattern[str]", "regex.Pattern[str]"]:
    """One pattern for a term, and one for a term that reaches the end of the text."""
    spellings = {unicodedata.normalize(form, term) for term in terms for form in ("NFC", "NFD")}
    either = "|".join(map(_pattern_of, sorted(spellings, key=lambda term: (-len(term), term))))
    flags = regex.V1 | regex.IGNORECASE
    return regex.compile(either, flags), regex.compile(rf"(?:{either})\Z", flags)


def _pattern_of(term: str) -> str:
    stem = term.rstrip("* ")
    words = (_UNSEEN.join(map(_character, word)) for word in regex.split(r"(?<=\w)-\b|\s+", stem))
    start = f"(?<!{_LETTER})" if _is_letter(stem[0]) else ""
    boundary = f"(?!{_LETTER})" if _is_letter(stem[-1]) else ""
    end = f"{_LETTER}*" if term.endswith("*") else boundary
    return start + _BETWEEN_WORDS.join(words) + end


def _character(character: str) -> str:
    return "['\u2019]" if character in "'\u2019" else regex.escape(character)


def _is_letter(character: str) -> bool:
    return bool(regex.match(_LETTER, character, regex.V1))
