"""Values with a shape of their own: addresses, phone numbers, document numbers and patterns."""

import re
from collections.abc import Iterable, Iterator

import phonenumbers
from babel.core import get_global
from email_validator import EmailNotValidError, validate_email

from turnkeeper.core.flows.slots import (
    EMAIL,
    BrazilianIdSlot,
    EmailSlot,
    PatternSlot,
    PhoneSlot,
    Slot,
    UrlSlot,
    compile_pattern,
)
from turnkeeper.services.reading.reply import URL, Found, Reply, fold

_BRAZILIAN = {
    "cpf": r"\d{3}[. ]?\d{3}[. ]?\d{3}[-./ ]?\d\d",
    # Newer CNPJs have letters.
    "cnpj": r"[\dA-Z]{2}[. ]?[\dA-Z]{3}[. ]?[\dA-Z]{3}[/ ]?[\dA-Z]{4}[- ]?\d\d",
    "cep": r"\d\d\.?\d{3}[- ]?\d{3}",
}


def find(slot: Slot, reply: Reply) -> Iterable[Found]:
    match slot:
        case EmailSlot():
            return _emails(reply)
        case UrlSlot():
            return _urls(reply, slot)
        case PhoneSlot():
            return _phones(reply, slot)
        case BrazilianIdSlot():
            return _brazilian_ids(reply, slot)
        case PatternSlot():
            return _patterns(reply, slot)
        case _:
            return ()


def _emails(reply: Reply) -> Iterator[Found]:
    for match in EMAIL.finditer(reply.text):
        try:
            validate_email(match[0], check_deliverability=False, test_environment=True)
        except EmailNotValidError:
            yield Found(None)
        else:
            yield Found(None if "@" in reply.text[match.end() : match.end() + 1] else match[0])


def _urls(reply: Reply, slot: UrlSlot) -> Iterator[Found]:
    for match in URL.finditer(EMAIL.sub(" ", reply.text)):
        address = match[0].rstrip(".,;:!?'\">")
        address = address if "(" in address else address.rstrip(")")
        scheme = re.match(r"(?i)(https?://)?", address)[0]  # type: ignore[index]
        complete = (scheme.lower() or "https://") + address[len(scheme) :]
        yield _placed(reply, address, complete if slot.accepts(complete) else None)


def _phones(reply: Reply, slot: PhoneSlot) -> Iterator[Found]:
    conventions = reply.situation.conventions
    likely = get_global("likely_subtags").get(conventions.language, "")
    region = slot.region or conventions.territory or likely.rpartition("_")[2] or None
    for match in phonenumbers.PhoneNumberMatcher(reply.text, region):
        number = phonenumbers.format_number(match.number, phonenumbers.PhoneNumberFormat.E164)
        yield _placed(reply, match.raw_string, number)


def _brazilian_ids(reply: Reply, slot: BrazilianIdSlot) -> Iterator[Found]:
    for match in re.finditer(rf"(?<![\w./-]){_BRAZILIAN[slot.type]}(?![\w/-])", reply.text.upper()):
        compact = re.sub(r"\W", "", match[0])
        yield _placed(reply, match[0], compact if slot.accepts(compact) else None)


def _patterns(reply: Reply, slot: PatternSlot) -> Iterator[Found]:
    whole = reply.text.strip(" .!")
    tokens = [token.strip(".,;:!?()'\"") for token in reply.text.split()]
    pattern = compile_pattern(slot.pattern)
    inside = [
        match.group()
        for match in pattern.finditer(reply.text)
        if not reply.text[: match.start()][-1:].isalnum()
        and not reply.text[match.end() :][:1].isalnum()
    ]
    for candidates in ([reply.text], [whole], inside, tokens):
        # Codes are often typed in the wrong case.
        found = {
            text: value
            for text in candidates
            for value in (text.lower(), text.upper(), text)
            if slot.accepts(value)
        }
        if found:
            yield from (_placed(reply, text, value) for text, value in found.items())
            return


def _placed(reply: Reply, text: str, value: str | None) -> Found:
    start = reply.plain.find(fold(text))
    return Found(value, start, start + len(fold(text))) if start >= 0 else Found(value)
