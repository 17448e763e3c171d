"""Email and web addresses."""

import re
from collections.abc import Iterator

from email_validator import EmailNotValidError, validate_email

from turnkeeper.languages.tokens import WEB, has_public_suffix
from turnkeeper.understanding.reply import Found, Reply

_SCHEME = re.compile(r"(?i)[a-z][a-z\d+.-]*://|")
_RESERVED_ENDINGS = (".test", ".example")


def _addresses(reply: Reply) -> Iterator[tuple[str, int, bool]]:
    """Each whole, with its place and whether it is for email."""
    for place in (place for place in reply.places if reply.word(place) == WEB):
        typed = reply.typed(place, place + 1)
        yield typed, place, "@" in typed.partition("/")[0] and "://" not in typed


def find_emails(reply: Reply) -> Iterator[Found]:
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


def find_urls(reply: Reply) -> Iterator[Found]:
    for typed, place, is_email in _addresses(reply):
        if not is_email:
            scheme = _SCHEME.match(typed)[0]  # type: ignore[index]
            address = (scheme.lower() or "https://") + typed[len(scheme) :]
            is_whole = not re.search(r"[\"“”\u2018\u2019«»]|.,\S*://|.;\S*://", address)
            yield Found(address if is_whole else None, place, place + 1, fitting=True)
