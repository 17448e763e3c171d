"""Choices, and yes or no."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import SequenceMatcher

from turnkeeper.core.flows.slots import ChoiceSlot
from turnkeeper.services.reading import vocabulary
from turnkeeper.services.reading.reply import Found, Reply, blank, simplify, stem, words

_EMOJI = {"👍": True, "✅": True, "👎": False, "❌": False}
# Further into a reply than this, "good" or "right" is about something else.
_LATEST_YES = 40
_ALL = re.compile(r"^\W*(?:both|all|everything|ambos|ambas|todos|todas|tudo)\b")
_POSITION = re.compile(
    r"\W*(?:(?:the|option|number|a|o|opcao|el|la|opcion) )*"
    r"(?:(?P<number>\d\d?)(?:st|nd|rd|th|[oa])?|(?P<word>[a-z]+))(?: (?:one|option|opcao|opcion))?"
    r"(?:,? please|,? por favor)?\W*"
)
_POSITION_WORDS = {
    "first|primeir[oa]|primer[oa]": 1,
    "segunda": 2,
    "last|ultim[oa]": 0,
}


def exact_choice(reply: Reply, slot: ChoiceSlot) -> str | None:
    """As a quick reply sends it."""
    typed = reply.original.casefold()
    return next((choice for name, choice in _names(slot) if name.casefold() == typed), None)


def find_choices(reply: Reply, slot: ChoiceSlot, *, loosely: bool) -> list[Found]:
    """`loosely` also takes parts of names, typing mistakes and positions in the list."""
    if choice := exact_choice(reply, slot):
        return [Found(choice, 0, len(reply.plain))]
    text, found = reply.plain, []
    # Longest first, so that "Team Plus" is not also read as "Team".
    for name, choice in sorted(_names(slot), key=lambda pair: -len(pair[0])):
        pattern = rf"(?<!\w){re.escape(simplify(name, reply.situation.language))}(?:e?s)?(?!\w)"
        found += [Found(choice, *match.span()) for match in re.finditer(pattern, text)]
        text = blank(text, found)
    if not loosely or (found and not slot.multiple):
        return found
    found += _by_distinctive_word(text, reply, slot)
    if not found and slot.multiple and _ALL.match(text):
        return [Found(choice) for choice in slot.choices]
    return found or list(_by_position(text, slot))


def _names(slot: ChoiceSlot) -> Iterator[tuple[str, str]]:
    for choice in slot.choices:
        others = (*slot.display.get(choice, {}).values(), *slot.synonyms.get(choice, ()))
        yield from ((name, choice) for name in (choice, *others))


def _by_distinctive_word(text: str, reply: Reply, slot: ChoiceSlot) -> Iterator[Found]:
    """A word that only one choice has: "Delta" for "Delta Airlines", or "enterprize"."""
    owned = {(word, choice) for name, choice in _names(slot) for word in words(name)}
    owners = Counter(word for word, _ in owned)
    language = reply.situation.language
    distinctive = [
        (word, stem(word, language), choice)
        for word, choice in sorted(owned)
        if owners[word] == 1 and len(word) > 2 and word not in vocabulary.FILLER
    ]
    for match in re.finditer(r"[^\W_]{3,}", text):
        typed = match[0]
        if typed not in owners or owners[typed] == 1:
            root = stem(typed, language)
            close = {c for word, base, c in distinctive if base == root or _misspelt(typed, word)}
            yield from (Found(choice, *match.span()) for choice in sorted(close))


def _misspelt(typed: str, word: str) -> bool:
    alike = len(word) > 5 and typed[0] == word[0] and abs(len(typed) - len(word)) <= 1
    return alike and SequenceMatcher(None, typed, word).ratio() >= 0.85


def _by_position(text: str, slot: ChoiceSlot) -> Iterator[Found]:
    match = _POSITION.fullmatch(text)
    # Among "5 users" and "10 users", a bare 2 is not the second.
    if not match or any(char.isdigit() for choice in slot.choices for char in choice):
        return
    named = (
        n for pattern, n in _POSITION_WORDS.items() if re.fullmatch(pattern, match["word"] or "")
    )
    position = int(match["number"]) or -1 if match["number"] else next(named, -1)
    if 0 <= position <= len(slot.choices):
        yield Found(slot.choices[position - 1], *match.span())


def read_yes_or_no(reply: Reply) -> bool | None:
    text = vocabulary.YES_IN_DISGUISE.sub("yes", reply.plain)
    if text[:1] in _EMOJI:
        return _EMOJI[text[:1]]
    statements = " ".join(_statements(text))
    if vocabulary.UNSURE.search(statements):
        return None
    yes, no = vocabulary.YES.search(statements), vocabulary.NO.search(statements)
    if no and (not yes or no.start() < yes.start()):
        return False
    replacing = vocabulary.REPLACEMENT.search(text) or re.search(r"\b(prefer|instead)\b", text)
    if yes and yes.start() <= _LATEST_YES:
        if no or vocabulary.CONTRAST.search(statements):
            # "Yes, but on Friday" agrees to something else.
            return False if replacing else None
        return True
    restating = vocabulary.RESTATEMENT.search(text) or vocabulary.CORRECTION.search(text)
    confirming = vocabulary.CONFIRMATION.search(reply.question)
    return False if replacing or (not yes and confirming and restating) else None


def _statements(text: str) -> Iterator[str]:
    """Without the questions that often follow an answer: "Yes, and is it not far?"."""
    for sentence in re.findall(r"[^.!?]+[.!?]*", text):
        clauses = re.split(r"(?<=[,;]) | (?=and |what |how |where |when )", sentence.strip())
        if not sentence.rstrip().endswith("?"):
            yield from clauses
        elif len(clauses) > 1 and not vocabulary.OPEN_QUESTION.match(clauses[0]):
            yield clauses[0]
