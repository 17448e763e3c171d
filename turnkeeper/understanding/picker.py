"""Sharing out the typed values in one reply among a flow's slots."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from turnkeeper.flows.inputs import Values
from turnkeeper.flows.slots.name import NameSlot
from turnkeeper.flows.slots.text import TextSlot
from turnkeeper.understanding.readers.names import is_own_name
from turnkeeper.understanding.reply import SMALL_WORDS, Found, Reply, Target, places_of, prepared
from turnkeeper.understanding.scenes import Scene
from turnkeeper.understanding.values import Candidates, ValueOrGuess, candidates, settle
from turnkeeper.understanding.words.harmless import COUNTS, WARNINGS

_UNTYPED = ("text", "boolean", "file", "json")
_BESIDE_A_CUE = (*SMALL_WORDS, "harmless", "at", "change", "replace", "request")
_AROUND_A_CHANGE = (
    *(*SMALL_WORDS, "at", "change", "courtesy", "no", "negation"),
    *("around_acts", "approval", "closed_question", "around_changes"),
)
_FARTHEST_CUE = 4


class Picked(NamedTuple):
    values: Values
    guesses: Values
    explained: frozenset[int]
    """The places that the values account for."""


def is_correcting(reply: Reply) -> bool:
    """It has "actually" or "make it", or opens with "No,"."""
    opening = next((i for i in reply.places if not reply.is_a(i, "courtesy")), 0)
    return bool(reply.having("change", "replace")) or reply.is_a(opening, "no")


def typed_target(scene: Scene, name: str, reply: Reply) -> Target:
    """A text slot that asks for the visitor's own name is read as a name."""
    target = scene.target(name, reply)
    slot = target.slot
    if isinstance(slot, TextSlot) and not slot.verbatim and is_own_name(target):
        return replace(target, slot=NameSlot(type="name", private=slot.private))
    return target


class Picker:
    def __init__(self, scene: Scene, reply: Reply) -> None:
        self._scene, self._reply = scene, reply
        targets = {name: typed_target(scene, name, reply) for name in scene.slots}
        self._cues = {name: target.cues for name, target in targets.items()}
        self._targets = {
            name: target
            for name, target in targets.items()
            if target.slot.type not in _UNTYPED and (target.asked or not target.slot.private)
            if not (target.asked and scene.slots[name].type == "text")
        }
        self._given = {name: candidates(reply, target) for name, target in self._targets.items()}
        self._prefer_choices()
        if scene.asked in self._given and self._is_about_another_item():
            self._given[scene.asked].found.clear()
        self._claims: dict[str, list[Found]] = {}
        self._unnamed: set[str] = set()

    def pick(self) -> Picked:
        asked = self._scene.asked
        if asked in self._targets and self._targets[asked].slot.is_shaped:
            self._claim(asked, self._free(asked))
        # Digits inside a date or a phone number are not counts.
        for name in sorted(self._targets, key=lambda n: self._targets[n].slot.type in COUNTS):
            self._claim(name, [found for found in self._free(name) if self._is_cued(name, found)])
        self._claim_by_noun()
        if is_correcting(self._reply):
            self._claim_correction()
        if asked in self._targets:
            self._claim(asked, self._free(asked))
        self._claim_volunteered()
        return self._settle()

    def _prefer_choices(self) -> None:
        """Where Solo is a plan, it is no number of people."""
        choices = [n for n, target in self._targets.items() if target.slot.type == "choice"]
        plainly = {n: places_of(f for f in self._given[n].found if f.sure) for n in choices}
        for name in choices:
            # What names one slot's choice is no reason to guess at another's.
            others = set[int]().union(*(plainly[other] for other in choices if other != name))
            found = self._given[name].found
            found[:] = [one for one in found if one.sure or others.isdisjoint(one.places)]
        named = places_of(found for name in choices for found in self._given[name].found)
        for name, target in self._targets.items():
            if target.slot.type in COUNTS and (not target.asked or is_correcting(self._reply)):
                found = self._given[name].found
                found[:] = [one for one in found if not named.issuperset(one.places)]

    def _is_about_another_item(self) -> bool:
        """ "The socks were faulty" is no answer to "Why are you returning the hat?"."""
        question = self._reply.question.casefold()
        for name, held in self._scene.answered.items():
            if isinstance(held, list) and name in self._given:
                present = [item for item in held if str(item).casefold() in question]
                named = [found.value for found in self._given[name].found if found.value in held]
                if present and any(item not in present for item in named):
                    return True
        return False

    def _free(self, name: str) -> list[Found]:
        taken = places_of(found for claim in self._claims.values() for found in claim)
        return [found for found in self._given[name].found if taken.isdisjoint(found.places)]

    def _claim(self, name: str, found: list[Found]) -> None:
        """Even what cannot be used was meant for this slot, and for no other."""
        if found and name not in self._claims:
            self._claims[name] = found

    def _is_cued(self, name: str, found: Found) -> bool:
        """Whether a word beside it names this slot, and no other of its type."""
        reply, kind = self._reply, self._targets[name].slot.type
        rivals = (n for n, t in self._targets.items() if n != name and t.slot.type == kind)
        own = self._cues[name].difference(*(self._cues[rival] for rival in rivals))
        # "5 or 6 seats" names the slot, but not one value for it.
        if any(
            0 <= found.start - other.end <= 1 and not self._is_listed(other)
            for other in self._free(name)
        ):
            return False
        noun = found.end - 1 if found.fitting and kind in COUNTS else found.end
        named = set().union(*self._cues.values())
        if noun in reply.places and reply.stems[noun] in named and reply.word(noun).isalpha():
            return reply.stems[noun] in own
        if kind in COUNTS and reply.is_unknown(found.end):
            return False
        for place in reversed(range(max(found.start - _FARTHEST_CUE, 0), found.start)):
            if reply.stems[place] in own:
                return not reply.number(place - 1)
            if not (reply.is_a(place, *_BESIDE_A_CUE, "my_name_is") or reply.word(place) in ":="):
                break
        return False

    def _is_listed(self, found: Found) -> bool:
        return found.fitting or self._reply.word(found.end) == ","

    def _claim_by_noun(self) -> None:
        """ "90 people" is for the one slot that counts people."""
        fitting = {
            name: [found for found in self._free(name) if found.fitting]
            for name, target in self._targets.items()
            if target.slot.type in COUNTS and name not in self._claims
        }
        asked = self._scene.asked
        for name, found in fitting.items():
            rivals = [f for other in fitting if other != name for f in fitting[other]]
            rivals += self._free(asked) if asked in fitting else []
            if name != asked and places_of(found).isdisjoint(places_of(rivals)):
                self._claim(name, found)

    def _claim_correction(self) -> None:
        """An unnamed value after "actually" replaces the latest answer that it could."""
        scene, asked = self._scene, self._targets.get(self._scene.asked or "")
        for_asked = self._free(str(scene.asked)) if asked else []
        fits_asked = places_of(found for found in for_asked if found.value is not None)
        earlier = [name for name in reversed(scene.answered) if name in self._targets]
        for name in earlier:
            found = self._free(name)
            # "Make it 3", straight after a number, is about that number.
            is_last = name == list(scene.answered)[-1] and bool(self._reply.having("replace"))
            is_last &= not any(found.fitting for found in for_asked)
            if found and (is_last or fits_asked.isdisjoint(places_of(found))):
                if len(self._rivals_for(name, earlier)) > 0 and name != list(scene.answered)[-1]:
                    self._unnamed.add(name)
                if name not in self._claims and not self._only_corrects(name):
                    self._unnamed.add(name)
                self._claim(name, found)

    def _only_corrects(self, name: str) -> bool:
        """Days and names come up in all kinds of talk: "Sorry, can I call tomorrow?"."""
        reply, target = self._reply, self._targets[name]
        if target.slot.type not in ("date", "time", "name") or reply.having("replace"):
            return True
        if target.slot.type == "name":
            return False
        known = reply.covered_by(*_AROUND_A_CHANGE)
        known |= places_of(one for given in self._given.values() for one in given.found)
        rest = (i for i in reply.places if i not in known and not reply.is_sign(i))
        return all(reply.stems[place] in target.topic for place in rest)

    def _rivals_for(self, name: str, among: Iterable[str]) -> list[str]:
        places = places_of(self._free(name))
        others = (other for other in among if other != name and other not in self._claims)
        return [other for other in others if not places.isdisjoint(places_of(self._free(other)))]

    def _claim_volunteered(self) -> None:
        scene, reply = self._scene, self._reply
        spare = [name for name in self._targets if name not in (*self._claims, scene.asked)]
        spare = [name for name in spare if scene.answered.get(name) is None]
        for name in [name for name in spare if not self._rivals_for(name, spare)]:
            found = self._free(name)
            if self._targets[name].slot.type in COUNTS:
                # "A table for 2", as a first message.
                found = [f for f in found if not scene.asked and reply.is_a(f.start - 1, "for")]
            self._claim(name, found)

    def _settle(self) -> Picked:
        outcomes = {name: self._outcome(name) for name in self._claims}
        unusable = [name for name, outcome in outcomes.items() if outcome == ValueOrGuess()]
        if unusable and len(unusable) < len(outcomes):
            # What gave no value is left over, and counts against the rest.
            self._claims = {n: claim for n, claim in self._claims.items() if n not in unusable}
            outcomes = {name: self._outcome(name) for name in self._claims}
        values: Values = {n: one.value for n, one in outcomes.items() if one.value is not None}
        guesses: Values = {n: one.guess for n, one in outcomes.items() if one.guess is not None}
        return Picked(values, guesses, frozenset(self._places_for(values)))

    def _outcome(self, name: str) -> ValueOrGuess:
        claim, target = self._claims[name], self._targets[name]
        others = self._places_for(self._claims) - places_of(claim)
        if not target.asked:
            others |= self._context(claim)
        outcome = settle(self._reply, target, Candidates(claim, self._given[name].denied), others)
        value = outcome.guess if outcome.value is None else outcome.value
        sure = outcome.value is not None and name not in self._unnamed
        # "My surname is Li" is only a part of the name that was given.
        sure &= target.slot.type != "name" or str(value).count(" ") >= str(target.held).count(" ")
        return ValueOrGuess.of(self._scene.slots[name], value, sure=sure)

    def _places_for(self, names: Iterable[str]) -> set[int]:
        """Those slots' values, and the words that name them."""
        names, reply = list(names), self._reply
        cues = set[str]().union(*(self._cues[name] for name in names))
        named = {i for i in reply.places if reply.stems[i] in cues and not reply.is_a(i, *WARNINGS)}
        return named | places_of(found for name in names for found in self._claims[name])

    def _context(self, claim: list[Found]) -> set[int]:
        """What needs no explaining beside a value that nobody asked for."""
        scene, reply = self._scene, self._reply
        if scene.asked:
            known, elsewhere = set(prepared(reply.question, reply.lexicon.code).stems), set()
        else:
            texts = (scene.flow.name, *(scene.flow.trigger.texts if scene.flow.trigger else ()))
            known = {stem for text in texts for stem in prepared(text, reply.lexicon.code).stems}
            # A first message tells its story. A correction has no such excuse.
            own = {place for found in claim for place in reply.clauses[found.start]}
            elsewhere = set() if scene.answered else set(reply.places) - own
        familiar = {i for i in reply.places if reply.stems[i] in known and not reply.number(i)}
        # "My team" is the visitor's own, whatever the question calls a team.
        return {i for i in familiar | elsewhere if not reply.is_a(i, *WARNINGS)}
