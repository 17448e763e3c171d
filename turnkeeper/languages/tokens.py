"""Text as words, numbers and signs, each with its place in what was typed."""

import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

import regex
from babel import Locale, UnknownLocaleError
from py_rust_stemmers import SnowballStemmer
from tldextract import TLDExtract

# Stands for a whole email or web address, whose words and digits mean nothing apart.
WEB = "<web>"
ORDINAL = "º"

_TOKEN = regex.compile(
    r"\p{Nd}+(?:[.,:]\p{Nd}+)*(?:\.(?=[ºª]))?|\p{L}[\p{L}\p{M}]*(?:['\u2019]\p{L}[\p{L}\p{M}]*)*|\X"
)
_BETWEEN_APOSTROPHES = regex.compile(r"[^'\u2019]+")
_CHUNK = regex.compile(r"[^\s<>]+|[<>\n]")
# Quotes, brackets and punctuation around an address, and a label glued to it, are no part of it.
_WRAPPED = regex.compile(
    r"""[\p{Pi}\p{Pf}\p{Ps}"'`*„]*(?:\p{L}+:(?!//))?(?P<core>.+?)"""
    r"""[\p{Pi}\p{Pf}\p{Pe}\p{So}\ufe0f"'`*.,;:!?…]*"""
)
_MAILBOX = regex.compile(r"\w@\w*\p{L}|\w@\d+\.\p{L}")
_HOST = regex.compile(r"(?P<host>[\w-]+(?:\.[\w-]+)+)(?::\d{1,5})?(?:[/?#]\S*)?")
# Invisible marks, skin tones, and the frame of a keycap.
_DECORATION = regex.compile(r"[\p{Mn}\p{Me}\p{Cf}\U0001f3fb-\U0001f3ff]")
_SAME_SIGNS = str.maketrans("\u2019\u2212\u2013\u2014\u2044", "'---/")
_suffixes = TLDExtract(cache_dir=None, suffix_list_urls=())


class Token(NamedTuple):
    word: str
    """In lower case, without accents."""
    start: int
    end: int
    written: str
    """In lower case, with them."""
    number: str = ""
    """In digits, however it was written. An ordinal ends in `ORDINAL`."""

    @property
    def plain(self) -> str:
        return self.number or self.word


def fold(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return _DECORATION.sub("", decomposed).translate(_SAME_SIGNS)


def words(text: str) -> list[str]:
    return regex.findall(r"\w+(?:'\w+)?", fold(text))


def gist(text: str) -> str:
    """The same for texts that differ only in case, accents and punctuation."""
    return " ".join(words(text)) or text.strip()


def stem(word: str, language: str) -> str:
    return str(_stemmer(language).stem_word(word))


def stems(text: str, language: str) -> set[str]:
    return {stem(word, language) for word in words(text.replace("_", " "))}


def has_public_suffix(host: str) -> bool:
    return bool(_suffixes(host).suffix)


def address_in(text: str, start: int, end: int) -> tuple[int, int]:
    """Where an address would begin and end within these characters."""
    wrapped = _WRAPPED.fullmatch(text, start, end)
    first, last = wrapped.span("core") if wrapped else (start, end)
    unclosed = text.count("(", first, last) > text.count(")", first, last)
    return first, last + (unclosed and text[last : last + 1] == ")")


def split(text: str, spellings: Mapping[str, str]) -> list[Token]:
    tokens: list[Token] = []
    for chunk in _CHUNK.finditer(text):
        # Most are plain words, and the patterns below cost many times as much.
        if chunk[0].isascii() and chunk[0].isalpha() and (word := fold(chunk[0])) not in spellings:
            tokens.append(Token(word, *chunk.span(), word))
            continue
        start, end = address_in(text, *chunk.span())
        if _is_address(text[start:end]):
            tokens += (Token(WEB, start, end, WEB), *_split(text, end, chunk.end(), spellings))
        elif (spelt := spellings.get(fold(text[start:end]))) and not chunk[0].isalpha():
            # Shorthand like "2moro", which would otherwise come apart.
            tokens += (Token(fold(word), start, end, word) for word in spelt.split())
            tokens += _split(text, end, chunk.end(), spellings)
        else:
            tokens += _split(text, *chunk.span(), spellings)
    return tokens


def _is_address(text: str) -> bool:
    if "://" in text or _MAILBOX.search(text):
        return True
    return bool((named := _HOST.fullmatch(text)) and has_public_suffix(named["host"]))


def _split(text: str, start: int, end: int, spellings: Mapping[str, str]) -> Iterator[Token]:
    for match in _TOKEN.finditer(text, start, end):
        typed, word, (first, last) = match[0], fold(match[0]), match.span()
        if typed[0].isdecimal():
            digits = "".join(str(unicodedata.decimal(char, char)) for char in typed.rstrip("."))
            yield Token(digits, first, last, digits, digits)
        elif word == "-" and text[first - 1 : first].isalpha() and text[last : last + 1].isalpha():
            continue
        elif spelt := spellings.get(word):
            yield from (Token(fold(part), first, last, part) for part in spelt.split())
        elif typed[0].isalpha():
            for part in _BETWEEN_APOSTROPHES.finditer(typed):
                place = first + part.start(), first + part.end()
                yield Token(fold(part[0]), *place, unicodedata.normalize("NFC", part[0].lower()))
        elif "/" in word:
            # A fraction such as ¾ comes apart, and so does not run into the digit before it.
            for part in regex.findall(r"\d+|.", word):
                yield Token(part, first, last, part, part if part.isdigit() else "")
        elif word:
            sign = word[0] if word[0].isascii() and not word[0].isdigit() else typed[0]
            yield Token(sign, first, last, sign)


@cache
def _stemmer(language: str) -> SnowballStemmer:
    try:
        return SnowballStemmer(str(Locale(language).english_name).lower())
    except (UnknownLocaleError, ValueError):
        return SnowballStemmer("english")
