"""Text slots. Any words could be an answer, so what matters is whether they were meant as one."""

from turnkeeper.flows.inputs import Answered, Values
from turnkeeper.flows.slots.text import TextSlot
from turnkeeper.understanding.picker import Picked, Picker, is_correcting, typed_target
from turnkeeper.understanding.questions import questions_in
from turnkeeper.understanding.reply import SMALL_WORDS, Reply, prepare
from turnkeeper.understanding.scenes import Scene
from turnkeeper.understanding.values import candidates, settle
from turnkeeper.understanding.words.harmless import WARNINGS

_SHORT_VALUE_WORDS = 4
_MOST_CLAUSES = 6
_NEVER_JUST_TEXT = ("integer", "number", "money", "email")
_LEAD_IN = ("courtesy", "change", "replace", "no", "request", "pronoun", *SMALL_WORDS)
_OF_A_SENTENCE = (*WARNINGS, "pronoun", "request", "change", "replace", "yes", "okay", "no")
_WORDY = ("text", "name", "address")


def read_text(scene: Scene, reply: Reply) -> Answered:
    """The reply to a text question, once it is known to be no act."""
    name = str(scene.asked)
    forms = {asking.form for asking in questions_in(reply) if reply.text.endswith("?")}
    if forms & {"open", "closed"}:
        return Answered(aside=True)
    if (target := typed_target(scene, name, reply)).slot.type == "name":
        others = Picker(scene, reply).pick()
        outcome = settle(reply, target, candidates(reply, target), others.explained)
        if outcome.value is not None:
            return Answered(values={name: outcome.value, **others.values})
    if for_others := _for_other_slots(scene, reply):
        return for_others
    if with_others := _beside_other_values(scene, reply):
        return Answered(values=with_others)
    text = _without_introduction(scene, reply)
    if "request" in forms:
        # "Can you leave it on the porch?" may be the note that was asked for.
        return Answered(guess=text) if target.slot.type == "text" else Answered(aside=True)
    if target.slot.type == "name" and _is_a_sentence(reply, text):
        return Answered(guess=outcome.guess)
    if scene.answered and (rest := _after_change_of_mind(reply)):
        # "Actually Faro" may be about the last answer as well as this one.
        last = scene.slots[list(scene.answered)[-1]]
        is_unclear = last.type in _WORDY and len(rest.split()) <= _SHORT_VALUE_WORDS
        return Answered(guess=None if is_unclear else rest)
    return Answered(values={name: text})


def named_text(scene: Scene, reply: Reply) -> Answered | None:
    """A short statement about another text slot: "actually, the destination is Faro"."""
    for name, slot in scene.slots.items():
        if name == scene.asked or slot.type != "text" or slot.private:
            continue
        start = end = _after_cue(scene, name, reply)
        while end and (reply.is_a(end, "harmless", "preposition", "for") or reply.word(end) == ":"):
            end += 1
        rest = [place for place in reply.places[end:] if reply.word(place) not in ".!"]
        is_plain = not any(reply.is_a(i, *WARNINGS) or reply.word(i) in ",?" for i in rest)
        if start < end and 0 < len(rest) <= _SHORT_VALUE_WORDS and is_plain:
            value: Values = {name: reply.typed(rest[0], rest[-1] + 1)}
            # "The destination is lovely" changes nothing.
            sure = is_correcting(reply) or reply.is_capitalised(rest[0])
            return Answered(values=value) if sure else Answered(other_guesses=value)
    return None


def slot_to_revise(scene: Scene, reply: Reply) -> str | None:
    """The email, for "I want to change my email"."""
    if any("courtesy" not in phrase.kinds for phrase in reply.having("change")):
        for name in reversed(scene.answered):
            end = _after_cue(scene, name, reply)
            if end and all(
                reply.is_sign(i) or reply.is_a(i, "courtesy") for i in reply.places[end:]
            ):
                return name
    last = next(reversed(scene.answered), None)
    # "Sorry, I meant yes" is no yes yet, but has that question put again.
    if last and scene.slots[last].type == "boolean" and not scene.needs_consent:
        meant = (phrase.end for phrase in reply.having("replace"))
        if any(reply.is_a(end, "yes", "no") and not reply.word(end + 1).isalnum() for end in meant):
            return last
    return None


def _after_cue(scene: Scene, name: str, reply: Reply) -> int:
    """The place after the slot's name, if the reply opens with that. Otherwise 0."""
    cues, lead_in = scene.target(name, reply).cues, reply.covered_by(*_LEAD_IN, "around_acts")
    named = [place for place in reply.places if reply.stems[place] in cues]
    if not named or not all(i in lead_in or reply.is_sign(i) for i in range(named[0])):
        return 0
    return next(place + 1 for place in named if place + 1 not in named)


def _for_other_slots(scene: Scene, reply: Reply) -> Answered | None:
    """ "2 adults" is no destination, though "Team" may well be a name."""
    picked = Picker(scene, reply).pick()
    is_a_change = bool(reply.having("change", "replace"))
    unmistakable = all(
        scene.slots[name].type in _NEVER_JUST_TEXT
        and (name not in scene.answered or _is_named(scene, name, reply))
        for name in picked.values
    )
    if picked.values and (is_correcting(reply) or unmistakable) and _is_all(reply, picked):
        return Answered(values=picked.values)
    changes = {n: v for n, v in (picked.values | picked.guesses).items() if n in scene.answered}
    if changes and is_a_change and _after_change_of_mind(reply):
        return Answered(other_guesses=changes)
    return None


def _is_named(scene: Scene, name: str, reply: Reply) -> bool:
    return not scene.target(name, reply).cues.isdisjoint(reply.stems)


def _is_all(reply: Reply, picked: Picked) -> bool:
    return not any(reply.is_unknown(i) for i in reply.places if i not in picked.explained)


def _beside_other_values(scene: Scene, reply: Reply) -> Values:
    """ "To Porto, 2 adults and 3 children": one clause is the text, and the others are values."""
    cuts = [i for i in reply.places if reply.word(i) in ",;\n" or reply.is_a(i, "and")]
    if not 0 < len(cuts) < _MOST_CLAUSES:
        return {}
    bounds = zip([-1, *cuts], [*cuts, len(reply.tokens)], strict=True)
    values: Values = {}
    rest = []
    for text in filter(None, (reply.typed(start + 1, end) for start, end in bounds)):
        clause = prepare(text, reply.situation, reply.question)
        picked = Picker(scene, clause).pick()
        if picked.values and _is_all(clause, picked):
            values |= picked.values
        else:
            rest.append(clause)
    if len(rest) != 1 or not values or rest[0].having(*WARNINGS):
        return {}
    start = len(rest[0].tokens) > 1 and rest[0].is_a(0, "preposition", "for")
    text = rest[0].typed(1, len(rest[0].tokens)) if start else _without_introduction(scene, rest[0])
    return {str(scene.asked): text.rstrip(".!"), **values}


def _without_introduction(scene: Scene, reply: Reply) -> str:
    slot = scene.slots[str(scene.asked)]
    assert isinstance(slot, TextSlot)
    start = next((i for i in reply.places if not _is_greeting(reply, i)), 0)
    if scene.guess and reply.is_a(start, "no") and reply.is_sign(start + 1):
        start += 2
        return reply.text[reply.tokens[start].start :] if start in reply.places else reply.text
    introduction = reply.starting_at(start, "my_name_is", "i_am")
    is_a_name = scene.target(str(scene.asked), reply).label.anywhere("name")
    if is_a_name and introduction and introduction.end in reply.places:
        return reply.text[reply.tokens[introduction.end].start :].rstrip(".!")
    return reply.text


def _is_greeting(reply: Reply, place: int) -> bool:
    return reply.is_sign(place) or reply.is_a(place, "act:greet")


def _is_a_sentence(reply: Reply, name: str) -> bool:
    """As against a nickname that the name reader does not know."""
    said = prepare(name, reply.situation, reply.question)
    has_grammar = any(phrase.kinds & {*_OF_A_SENTENCE} for phrase in said.phrases)
    return has_grammar or len(name.split()) > _SHORT_VALUE_WORDS


def _after_change_of_mind(reply: Reply) -> str:
    """What follows an opening "actually" or "make it"."""
    first = next((p for p in reply.having("change", "replace") if "courtesy" not in p.kinds), None)
    if not first or not all(
        reply.is_sign(i) or reply.is_a(i, "courtesy", "no") for i in range(first.start)
    ):
        return ""
    start = first.end + reply.is_sign(first.end)
    # "Change my address" and "Fix the login" are answers to "How can we help?".
    is_a_task = reply.is_a(start, "determiner", "possessive") and not any(
        map(reply.number, reply.places)
    )
    return "" if is_a_task or start not in reply.places else reply.text[reply.tokens[start].start :]
