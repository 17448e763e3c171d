"""What a visitor does in place of answering: hesitating, declining, wanting a person, and so on."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from turnkeeper.conversations.messages import Message
from turnkeeper.flows import wording
from turnkeeper.flows.definition import Flow
from turnkeeper.languages.phrases import Command
from turnkeeper.understanding.reply import Reply, Situation, Target, prepare
from turnkeeper.understanding.words.lexicon import Phrase

# Where a reply could be either of two, the earlier counts.
ACTS: tuple[Command, ...] = (
    *("person", "cancel", "back", "skip", "decline"),
    *("why", "repeat", "wait", "resume", "greet"),
)
# These cost the visitor little if they are wrong, so a reply need only open with them.
_LOOSE: tuple[Command, ...] = ("person", "why", "repeat", "wait", "skip", "decline")
_ABOUT_THE_QUESTION = ("skip", "decline", "why")
_AROUND = ("courtesy", "around_acts")


class Act(NamedTuple):
    command: Command
    places: range
    is_alone: bool = False
    """In its clause."""


def built_in(flow: Flow) -> list[Command]:
    """The acts for which the flow has no words of its own. To decline is a way to skip."""
    replaced = {*flow.commands, *(["decline"] if flow.commands.get("skip") == () else [])}
    return [act for act in ACTS if act not in replaced]


def whole_act(reply: Reply, flow: Flow, target: Target | None = None) -> Command | None:
    """One that the reply consists of."""
    if is_button(reply, wording.button(flow, "skip", reply.situation.locale)):
        return "skip"
    added = (pair for pair in flow.command_synonyms.items() if flow.commands.get(pair[0]) != ())
    for command, phrases in (*flow.commands.items(), *added):
        if reply.is_one_of(phrases):
            return command
    return covering(reply, built_in(flow), target)


def opening_act(reply: Reply, flow: Flow) -> Act | None:
    """One that a clause begins with, as "let me ask" does in "let me ask my wife"."""
    return opening_among(reply, [act for act in built_in(flow) if act in _LOOSE])


def opening_among(reply: Reply, acts: Collection[Command]) -> Act | None:
    around = reply.covered_by(*_AROUND, "request", "and", "contrast")
    found = []
    for command, phrase in _phrases(reply, acts):
        clause = reply.clauses[phrase.start]
        opens = all(i in around or reply.is_sign(i) for i in range(clause.start, phrase.start))
        is_word = phrase.end - phrase.start == 1
        after = around | reply.covered_by("after_staff") if command == "person" else around
        is_alone = all(i in after or reply.is_sign(i) for i in range(phrase.end, clause.stop))
        is_other = reply.is_foreign or any(
            reply.is_a(i, "unsure", "yes") for i in (phrase.start, phrase.end - 1)
        )
        # "I need to check in on Friday".
        is_other |= any(p.start < phrase.end < p.end for p in reply.anywhere("outset", "finish"))
        if opens and (is_alone or not is_word) and not is_other:
            found.append(Act(command, range(phrase.start, phrase.end), is_alone))
    return max(found, key=lambda act: len(act.places), default=None)


def is_button(reply: Reply, label: str) -> bool:
    return reply.text.casefold() == label.strip().casefold()


def is_cancellation(entry: Message, locale: str | None) -> bool:
    """Outside any flow, so in the built-in words."""
    return bool(covering(prepare(entry.content, Situation(entry.at, locale)), ["cancel"], None))


def _phrases(reply: Reply, acts: Collection[Command]) -> Iterator[tuple[Command, Phrase]]:
    said = ((act, phrase) for act in acts for phrase in reply.anywhere(f"act:{act}"))
    return ((act, phrase) for act, phrase in said if not _only_mentions_staff(reply, phrase))


def _only_mentions_staff(reply: Reply, phrase: Phrase) -> bool:
    """ "An agent called me" asks for nobody. "An agent, please" and "I need an agent for…" do."""
    if "staff" not in phrase.kinds:
        return False
    clause = reply.clauses[phrase.start]
    if any(clause.start <= wish.start < phrase.start for wish in reply.anywhere("request")):
        return False
    fitting = reply.covered_by("staff", "after_staff", "courtesy")
    return not all(i in fitting or reply.is_sign(i) for i in range(phrase.end, clause.stop))


def covering(reply: Reply, acts: Collection[Command], target: Target | None) -> Command | None:
    if reply.is_too_long:
        return None
    for act in dict.fromkeys(act for act, _ in _phrases(reply, acts)):
        covered = reply.covered_by(f"act:{act}", *_AROUND)
        if target and act in _ABOUT_THE_QUESTION:
            covered |= reply.covered_by("possessive", "determiner")
            covered |= {i for i in reply.places if reply.stems[i] in target.topic}
        # "Can I cancel?" asks about the terms.
        is_asked = act == "cancel" and "?" in reply.text
        if not is_asked and all(i in covered or reply.is_sign(i) for i in reply.places):
            return act
    return None
