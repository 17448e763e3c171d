"""The parts of a reply that ask something."""

from typing import Literal, NamedTuple

from turnkeeper.understanding.reply import Reply, shared

_OPENERS = {"open_question", "how_much", "how_many", "act:why", "act:repeat"}
_LEAD_IN = ("courtesy", "and", "okay", "contrast")


class Asking(NamedTuple):
    places: range
    form: Literal["open", "closed", "bare", "request"]
    """As in "What is Team?", "Is Team free?", "Team?" and "Can I have Team?"."""
    plain: bool = True
    """False if it may be no question at all, as in "Team, which we outgrew"."""


@shared
def questions_in(reply: Reply) -> list[Asking]:
    sentences = dict.fromkeys(reply.sentences)
    return [asking for sentence in sentences if (asking := _question(reply, sentence))]


def asks_something(reply: Reply) -> list[Asking]:
    """Questions with something in them to answer, which "okay?" has not."""
    return [
        asking
        for asking in questions_in(reply)
        if asking.form in ("open", "closed") or any(map(reply.is_unknown, asking.places))
    ]


def _question(reply: Reply, sentence: range) -> Asking | None:
    is_marked = any(reply.word(place) == "?" for place in sentence)
    at_opening = True
    for place in sentence:
        phrase = next((p for p in reply.phrases if p.start == place), None)
        rest = range(place, sentence.stop)
        if (at_opening or reply.clauses[place].start == place) and phrase:
            if phrase.kinds & _OPENERS:
                if reply.starting_at(place, "open_question"):
                    is_plain = place == sentence.start or reply.starting_at(place, "only_asks")
                    return Asking(rest, "open", is_marked or bool(is_plain))
            elif "request" in phrase.kinds and is_marked:
                return Asking(rest, "request")
            elif reply.starting_at(place, "closed_question") and not phrase.kinds & {"yes", "no"}:
                inverted = (
                    reply.starting_at(phrase.end, "pronoun") and "request" not in phrase.kinds
                )
                if is_marked or inverted:
                    return Asking(rest, "closed")
        if reply.word(place) == "¿":
            sentence = rest
        at_opening = reply.is_a(place, "and") or reply.is_sign(place) or (
            at_opening and reply.is_a(place, *_LEAD_IN)
        )  # fmt: skip
    if not is_marked:
        return None
    words = [place for place in sentence if not reply.is_sign(place)]
    clause = reply.clauses[words[-1]] if words else sentence
    start = sentence.start if reply.word(sentence.start) == "¿" else clause.start
    return Asking(range(start, sentence.stop), "bare")
