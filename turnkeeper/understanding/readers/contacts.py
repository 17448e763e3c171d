"""Values with a shape of their own: addresses, phone numbers, document numbers and patterns."""

import re
from collections.abc import Iterable, Iterator

import phonenumbers
from email_validator import EmailNotValidError, validate_email

from turnkeeper.flows.slots import (
    BrazilianIdSlot,
    EmailSlot,
    PatternSlot,
    PhoneSlot,
    Slot,
    UrlSlot,
    compile_pattern,
)
from turnkeeper.languages.tokens import WEB, has_public_suffix
from turnkeeper.understanding.reply import Found, Reply

_BRAZILIAN = {
    "cpf": r"\d{3}[. ]?\d{3}[. ]?\d{3}[-./ ]?\d\d",
    # Newer CNPJs have letters.
    "cnpj": r"[\dA-Z]{2}[. ]?[\dA-Z]{3}[. ]?[\dA-Z]{3}[/ ]?[\dA-Z]{4}[- ]?\d\d",
    "cep": r"\d\d\.?\d{3}[- ]?\d{3}",
}
_SCHEME = re.compile(r"(?i)[a-z][a-z\d+.-]*://|")
_RESERVED_ENDINGS = (".test", ".example")


def find(slot: Slot, reply: Reply) -> Iterable[Found]:
    match slot:
        case EmailSlot():
            return _emails(reply)
        case UrlSlot():
            return _urls(reply)
        case PhoneSlot():
            return _phones(reply, slot)
        case BrazilianIdSlot():
            return _brazilian_ids(reply, slot)
        case PatternSlot():
            return _patterns(reply, slot)
        case _:
            return ()


def _addresses(reply: Reply) -> Iterator[tuple[str, int, bool]]:
    """Each whole, with its place and whether it is for email."""
    for place in (place for place in reply.places if reply.word(place) == WEB):
        typed = reply.typed(place, place + 1)
        yield typed, place, "@" in typed.partition("/")[0] and "://" not in typed


def _emails(reply: Reply) -> Iterator[Found]:
    for typed, place, is_email in _addresses(reply):
        if is_email:
            try:
                validate_email(typed, check_deliverability=False, test_environment=True)
            except EmailNotValidError:
                yield Found(None, place, place + 1)
            else:
                # "example.con" is more likely a slip, and "ana lee@example.com" half an address.
                exists = has_public_suffix(typed.rpartition("@")[2]) or typed.endswith(
                    _RESERVED_ENDINGS
                )
                is_half = reply.word(place - 1) in (".", "-") and not reply.is_glued(place - 1)
                start = _display_name(reply, place)
                end = place + 1 + (reply.word(place + 1) == ">")
                yield Found(typed, start, end, exists and not is_half, fitting=True)


def _display_name(reply: Reply, place: int) -> int:
    """Where "Ana Lee <ana@example.com>" begins."""
    if reply.word(place - 1) != "<":
        return place
    start = place - 1
    while reply.is_unknown(start - 1) and reply.is_capitalised(start - 1):
        start -= 1
    return start


def _urls(reply: Reply) -> Iterator[Found]:
    for typed, place, is_email in _addresses(reply):
        if not is_email:
            scheme = _SCHEME.match(typed)[0]  # type: ignore[index]
            address = (scheme.lower() or "https://") + typed[len(scheme) :]
            is_whole = not re.search(r"[\"“”\u2018\u2019«»]|.,\S*://|.;\S*://", address)
            yield Found(address if is_whole else None, place, place + 1, fitting=True)


def _phones(reply: Reply, slot: PhoneSlot) -> Iterator[Found]:
    for match in phonenumbers.PhoneNumberMatcher(
        reply.text, slot.region or reply.situation.country
    ):
        number = phonenumbers.format_number(match.number, phonenumbers.PhoneNumberFormat.E164)
        # What is stored has no room for an extension.
        yield reply.found_at(number, match.start, match.end, sure=not match.number.extension)


def _brazilian_ids(reply: Reply, slot: BrazilianIdSlot) -> Iterator[Found]:
    for match in re.finditer(rf"(?i)(?<![\w./-]){_BRAZILIAN[slot.type]}(?![\w/-])", reply.text):
        compact = re.sub(r"\W", "", match[0]).upper()
        if sum(map(str.isdigit, compact)) > 2:
            label = re.search(rf"(?i)\b{slot.type}\W*(?:é\W+)?$", reply.text[: match.start()])
            start = label.start() if label else match.start()
            yield reply.found_at(compact if slot.accepts(compact) else None, start, match.end())


def _patterns(reply: Reply, slot: PatternSlot) -> list[Found]:
    text = reply.text
    whole = [(0, len(text)), (0, len(text.rstrip(" .!")))]
    inside = [
        match.span()
        for match in compile_pattern(slot.pattern).finditer(text)
        if not text[: match.start()][-1:].isalnum() and not text[match.end() :][:1].isalnum()
    ]
    words = [match.span() for match in re.finditer(r"\w(?:\S*\w)?", text)]
    for spans in (whole[:1], whole[1:], inside, words):
        # Codes are often typed in the wrong case.
        found = {
            (start, end): value
            for start, end in spans
            for value in (text[start:end].lower(), text[start:end].upper(), text[start:end])
            if slot.accepts(value)
        }
        if found:
            return [reply.found_at(value, *span) for span, value in found.items()]
    return []
