"""What a whole reply means to a flow, with no model: answers, corrections, commands, questions."""

import re
from dataclasses import dataclass

from turnkeeper.core.flows import slots as types
from turnkeeper.core.flows import wording
from turnkeeper.core.flows.definition import Command, Flow
from turnkeeper.core.flows.inputs import Answered
from turnkeeper.core.flows.nodes import End
from turnkeeper.core.flows.slots import Slot, SlotValue
from turnkeeper.services.reading import vocabulary
from turnkeeper.services.reading.choices import exact_choice, read_yes_or_no
from turnkeeper.services.reading.picker import Picker, Scene, cues_of
from turnkeeper.services.reading.reply import Reply, fold, words
from turnkeeper.services.reading.values import (
    LONGEST_TYPED_REPLY,
)

# With this many words left unexplained, a reply says more than was asked.
_SAYS_MORE = 3
_SHORT_TEXT_WORDS = 10
_NEVER_JUST_TEXT = ("integer", "number", "email")
_STATEMENT = re.compile(
    r"(?P<subject>.{2,60}?) (?:is|to|should be|é|es|para) (?P<value>[^,?@]{1,80}?)[.!]?", re.I
)
_ROUTE = re.compile(r"\b(?:from|de|desde) .+ (?:to|para|a) ")
_CLAUSES = re.compile(r"\s*(?:[;\n]|,(?=\s))\s*(?:(?:and|e|y)\s+)?|\s+(?:and|e|y)\s+", re.I)
_INTRODUCTION = re.compile(
    r"(?:(?:hi|hello|ol[aá]|oi|hola)\W+)?(?:my name(?: is|'s)|i'm|i am|it's|this is|call me|"
    r"(?:o )?meu nome [eé]|(?:eu )?me chamo|(?:eu )?sou(?: [oa])?|me llamo|mi nombre es|soy)\s+",
    re.I,
)
_PREPOSITION = re.compile(r"(?:to|from|in|at|for|para|pra|de|desde|em|en|a)\s+(?=\w)", re.I)


@dataclass(frozen=True)
class Reading:
    answered: Answered
    doubtful: bool = False
    """Nothing was understood, or the reply says more than was. A model may do better."""


def interpret(scene: Scene, reply: Reply) -> Reading:
    asked = scene.slots.get(scene.asked or "")
    is_a_choice = isinstance(asked, types.ChoiceSlot) and exact_choice(reply, asked)
    # A parked flow asks nothing, but can still be cancelled.
    if (
        (asked or not scene.slots)
        and not is_a_choice
        and (command := command_in(scene.flow, reply))
    ):
        return Reading(Answered(command=command))
    if asked and not getattr(asked, "verbatim", False) and (named := _named_text(scene, reply)):
        return Reading(Answered(values=named))
    if isinstance(asked, types.TextSlot):
        return _text_answer(scene, reply, asked)
    if len(reply.text) > LONGEST_TYPED_REPLY:
        return Reading(Answered(), doubtful=True)
    values, unexplained = Picker(scene, reply).pick()
    aside = bool(asked) and _asks_something(reply, understood=bool(values))
    if scene.guess is not None and not values and (agreed := read_yes_or_no(reply)) is not None:
        return Reading(
            Answered(values={str(scene.asked): scene.guess} if agreed else {}, by_model=agreed)
        )
    if aside or not values:
        return Reading(
            Answered(values=values, aside=aside),
            doubtful=not aside and (bool(asked) or _has_details(reply)),
        )
    says_more = len(unexplained) >= _SAYS_MORE or any(w[0].isdigit() for w in unexplained)
    return Reading(Answered(values=values), doubtful=says_more and len(values) < len(scene.slots))


def try_slot(slot: Slot, reply: Reply) -> SlotValue:
    """What a flow that asks only for this slot would store."""
    flow = Flow(name="Trial", start="end", nodes={"end": End(type="end")})
    value = interpret(Scene(flow, {"it": slot}, "it"), reply).answered.values.get("it")
    return value if slot.accepts(value) else None


def _has_details(reply: Reply) -> bool:
    """A number or a name, in a message that would otherwise only ask for the flow."""
    return bool(re.search(r"\d", reply.plain) or re.search(r"[a-z,] [A-Z][a-z]", reply.text))


def command_in(flow: Flow, reply: Reply) -> Command | None:
    """Only a reply that is nothing but the command counts."""
    said = " ".join(words(reply.text[:100]))
    bare = vocabulary.COMMAND_WRAPPING.sub("", said)
    skip_button = " ".join(words(wording.button(flow, "skip", reply.situation.locale)))
    if said and said == skip_button:
        return "skip"
    for command, pattern in vocabulary.COMMANDS.items():
        if command in flow.commands:
            if {said, bare} & {" ".join(words(phrase)) for phrase in flow.commands[command]}:
                return command
        elif pattern.fullmatch(bare) or pattern.fullmatch(said):
            return command
    return None


def is_cancellation(text: str) -> bool:
    """Outside any flow, so in the built-in words."""
    said = " ".join(words(text[:100]))
    return bool(vocabulary.COMMANDS["cancel"].fullmatch(vocabulary.COMMAND_WRAPPING.sub("", said)))


def _asks_something(reply: Reply, *, understood: bool) -> bool:
    sentences = re.findall(r"[^.!?]+[.!?]*", reply.plain)
    questions = [s for s in sentences if s.rstrip().endswith("?") and len(words(s)) > 1]
    if not understood:
        return bool(
            questions or (vocabulary.OPEN_QUESTION.match(reply.plain) and " " in reply.plain)
        )
    # "How about four?" is the answer, not a question besides it.
    clauses = [clause for question in questions for clause in re.split(r", ", question)]
    return any(map(vocabulary.OPEN_QUESTION.match, clauses)) or any(
        vocabulary.CLOSED_QUESTION.match(question)
        for question in questions
        if question != sentences[0]
    )


def _named_text(scene: Scene, reply: Reply) -> dict[str, SlotValue]:
    """A short statement about another text slot: "actually, my name is Bo"."""
    statement = _STATEMENT.fullmatch(reply.original)
    if not statement or len(words(statement["value"])) > _SAYS_MORE + 1:
        return {}
    subject = words(vocabulary.CORRECTION.sub(" ", fold(statement["subject"])))
    for name, slot in scene.slots.items():
        if name != scene.asked and isinstance(slot, types.TextSlot) and not slot.private:
            cues = cues_of(name, slot, reply)
            named = [word for word in subject if reply.stems(word) & cues]
            if named and all(word in named or word in vocabulary.FILLER for word in subject):
                return {name: statement["value"]}
    return {}


def _text_answer(scene: Scene, reply: Reply, slot: types.TextSlot) -> Reading:
    name = str(scene.asked)
    if slot.verbatim or len(reply.text) > LONGEST_TYPED_REPLY:
        return Reading(Answered(values={name: reply.original}))
    if reply.plain.endswith("?"):
        asking = vocabulary.OPEN_QUESTION.match(reply.plain) or vocabulary.CLOSED_QUESTION.match(
            reply.plain
        )
        if asking:
            return Reading(Answered(aside=True), doubtful=True)
    others, correcting = _only_other_values(scene, reply), vocabulary.CORRECTION.search(reply.plain)
    # "2 adults" is no destination, though "Team" may well be a name.
    if others and (correcting or all(scene.slots[n].type in _NEVER_JUST_TEXT for n in others)):
        return Reading(Answered(values=others))
    short = len(words(reply.text)) <= _SHORT_TEXT_WORDS
    if short and scene.answered and re.match(r"(actually|na verdade|en realidad)\b", reply.plain):
        return Reading(Answered(), doubtful=True)
    values: dict[str, SlotValue] = {}
    clauses = [clause for clause in _CLAUSES.split(reply.original) if clause]
    rest = []
    for clause in clauses if len(clauses) > 1 else ():
        found = _only_other_values(scene, Reply(clause, reply.situation))
        values |= found
        rest += [] if found else [clause]
    if len(rest) != 1 or not values:
        other_cues = (cues_of(n, s, reply) for n, s in scene.slots.items() if n != name)
        names_another = reply.stems(reply.text) & set().union(*other_cues) or _ROUTE.search(
            reply.plain
        )
        whole = Answered(values={name: _without_introduction(name, reply.original)})
        return Reading(whole, doubtful=short and bool(names_another))
    text = _without_introduction(name, rest[0])
    lead = _PREPOSITION.match(text)
    return Reading(
        Answered(values={name: text[lead.end() if lead else 0 :].rstrip(".!"), **values})
    )


def _only_other_values(scene: Scene, reply: Reply) -> dict[str, SlotValue]:
    values, unexplained = Picker(scene, reply).pick()
    return {} if unexplained else values


def _without_introduction(slot_name: str, text: str) -> str:
    about_a_name = re.search(r"name|nome|nombre", fold(slot_name))
    lead = _INTRODUCTION.match(text.replace("\u2019", "'")) if about_a_name else None
    return text[lead.end() :].rstrip(".!") if lead else text
