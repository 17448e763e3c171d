"""Whole numbers and decimals."""

import re
from decimal import Decimal

from babel.numbers import NumberFormatError, parse_decimal

from turnkeeper.services.reading.dates import find_dates
from turnkeeper.services.reading.reply import ONE, Found, Reply, blank
from turnkeeper.services.reading.times import find_times

_LONGEST_NUMBER = 22
_DIGITS = re.compile(r"(?<![\da-z_])(?:(?<![\w-])-)?[.,]?\d+(?:[.,]\d+)*(?![\d_])")
_ONE = re.compile(rf"(?<!this )(?<!that )(?<!the )(?<!which )(?<!no )\b{ONE}\b")
_ALONE = re.compile(r"\b(?:(?:just|only) (?:me|myself)|a single|so eu|solo yo)\b")
_NONE = re.compile(r"^\W*(?:none|nenhuma?|ningun[oa]?|nobody|no one)\b")
# A bound or a share is not the number itself.
_BOUND_BEFORE = re.compile(
    r"(?:\b(?:than|over|under|above|below|least|most|up to|minus|"
    r"me (?:and|plus|with)|eu e|yo y|(?:mais|menos|mas) de)|[<>]) ?\W?$"
)
_SPOILED_AFTER = re.compile(
    r"[a-z+]|[:/]\d| ?(?:dozens?|duzias?|docenas?|and a half|e mei[oa]|y medi[oa]|or more|or less|"
    r"hundred|thousand|million|billion|mil|k)\b"
)


def find_numbers(reply: Reply, *, whole: bool) -> list[Found]:
    """Leaves out numbers that belong to a date or a time."""
    dated = [found for found in find_dates(reply) if found.value]
    text = blank(reply.plain, dated + [found for found in find_times(reply) if found.value])
    found = [
        Found(_value(text, match, reply, whole), *match.span()) for match in _DIGITS.finditer(text)
    ]
    for pattern, value in ((_NONE, 0), (_ONE, 1), (_ALONE, 1)):
        if not found and (match := pattern.search(text)):
            spoiled = _SPOILED_AFTER.match(text, match.end()) or _is_only_an_article(match, text)
            found.append(Found(None if spoiled else value, *match.span()))
    return found


def _is_only_an_article(match: re.Match[str], text: str) -> bool:
    """ "Um momento" is no answer, but "só uma" and "una persona" are."""
    following = re.findall(r"[a-z]+", text[match.end() :])
    counted = ("pessoa", "persona", "por", "so", "apenas", "solo", "unidade", "unidad")
    vague = match[0] != "one" or following[:1] in (["moment"], ["sec"], ["question"], ["more"])
    return match.re is _ONE and vague and bool(following) and following[0] not in counted


def _value(text: str, match: re.Match[str], reply: Reply, whole: bool) -> int | float | None:
    if _BOUND_BEFORE.search(text[: match.start()]) or _SPOILED_AFTER.match(text, match.end()):
        return None
    if len(match[0]) > _LONGEST_NUMBER or (whole and text[match.end() :].lstrip()[:1] == "%"):
        return None
    number = _parse(match[0], reply)
    if number is None:
        return None
    if not whole:
        return float(number)
    # To many people 1.000 is a thousand, so a decimal mark is never read past.
    return int(number) if number.as_tuple().exponent == 0 else None


def _parse(digits: str, reply: Reply) -> Decimal | None:
    try:
        return parse_decimal(digits, reply.situation.conventions, strict=True)
    except NumberFormatError:
        # The other convention's decimal mark, where it cannot be grouping thousands.
        foreign = re.fullmatch(r"-?\d*[.,]\d{1,2}|-?\d+", digits)
        return Decimal(digits.replace(",", ".")) if foreign else None
