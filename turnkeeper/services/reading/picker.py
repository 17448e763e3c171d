"""Sharing out the typed values in one reply among a flow's slots."""

import re
from dataclasses import dataclass, field

from turnkeeper.core.flows import slots as types
from turnkeeper.core.flows.definition import Flow
from turnkeeper.core.flows.slots import Slot, SlotValue
from turnkeeper.services.reading import vocabulary
from turnkeeper.services.reading.reply import Found, Reply, blank, words
from turnkeeper.services.reading.values import (
    RANGE_WORDS,
    candidates,
    read_value,
    settle,
    word_after,
)

_COUNTED = (types.IntegerSlot, types.NumberSlot)
_UNMISTAKABLE = (types.EmailSlot, types.PhoneSlot, types.BrazilianIdSlot)
_OWNED = re.compile(r"\b(?:my|our|whole|meu|minha|nosso|nossa|mi|nuestro|nuestra) $")
_FOR = re.compile(r"\b(?:for|para|pra) $")
_PEOPLE = re.compile(r"\W*(?:$|(?:people|persons?|guests|pessoas|personas)\b)")


@dataclass(frozen=True)
class Scene:
    """What a reply is read against."""

    flow: Flow
    slots: dict[str, Slot]
    """Those that a reply may fill."""
    asked: str | None = None
    """None for the message that starts the flow."""
    answered: dict[str, SlotValue] = field(default_factory=dict)
    """Earlier answers, the latest last."""
    guess: SlotValue = None
    """What the visitor was just asked to confirm."""


def cues_of(name: str, slot: Slot, reply: Reply) -> set[str]:
    named = " ".join((name.removeprefix("pii_"), *(slot.label or {}).values()))
    own = " ".join(word for word in words(named.replace("_", " ")) if word not in vocabulary.FILLER)
    return reply.stems(f"{own or name} {' '.join(slot.cues)}")


class Picker:
    """Shares out the typed values in a reply among the slots."""

    def __init__(self, scene: Scene, reply: Reply) -> None:
        self._scene = scene
        self._reply = reply
        self._values: dict[str, SlotValue] = {}
        self._taken: list[Found] = []
        self._slots = {
            name: slot
            for name, slot in scene.slots.items()
            if not isinstance(slot, types.TextSlot | types.BooleanSlot)
            and (name == scene.asked or not slot.private)
        }
        self._cues = {name: cues_of(name, slot, reply) for name, slot in scene.slots.items()}
        self._found = {
            name: candidates(slot, reply, asked=name == scene.asked)
            for name, slot in self._slots.items()
        }
        self._correcting = bool(vocabulary.CORRECTION.search(reply.plain))

    def pick(self) -> tuple[dict[str, SlotValue], list[str]]:
        """The values, and the words that they leave unexplained."""
        asked = self._scene.asked
        # Digits inside a phone or document number are not counts.
        for name in sorted(self._slots, key=lambda n: isinstance(self._slots[n], _COUNTED)):
            if name == asked and isinstance(self._slots[name], (*_UNMISTAKABLE, types.PatternSlot)):
                self._take(name, self._free(name))
            else:
                self._take(name, [f for f in self._free(name) if self._is_cued(name, f)])
        if self._correcting:
            self._take_correction()
        if asked in self._slots:
            self._take(asked, self._free(asked))
        self._take_volunteered()
        if asked and isinstance(slot := self._scene.slots[asked], types.BooleanSlot):
            corrected = any(self._values.get(n, v) != v for n, v in self._scene.answered.items())
            if not corrected and (answer := read_value(slot, self._reply)) is not None:
                return {**self._values, asked: answer}, self._unexplained(self._taken)[1:]
        return self._values, self._unexplained(self._taken)

    def _free(self, name: str) -> list[Found]:
        def overlaps(a: Found, b: Found) -> bool:
            return a == b or (a.start < b.end and b.start < a.end)

        return [f for f in self._found[name] if not any(overlaps(f, t) for t in self._taken)]

    def _take(self, name: str, found: list[Found]) -> None:
        if name not in self._values and found:
            value = settle(self._slots[name], self._reply, found)
            if self._slots[name].accepts(value):
                self._values[name] = value
            # Even if it cannot be used, it was meant for this slot and for no other.
            self._taken += found

    def _is_cued(self, name: str, found: Found) -> bool:
        """Whether a word beside it names this slot and no other of its type."""
        reply, slot = self._reply, self._slots[name]
        if found.start == found.end or self._is_in_a_range(name, found):
            return False
        rivals = [
            other for other, s in self._slots.items() if other != name and s.type == slot.type
        ]
        own = self._cues[name].difference(*(self._cues[other] for other in rivals))
        if after := word_after(reply, found) & set().union(*self._cues.values()):
            return bool(after & own)
        preceding = words(re.split(r"[,;.\d_]", reply.plain[: found.start])[-1])[-4:]
        while (
            preceding
            and preceding[-1] in vocabulary.FILLER
            and not reply.stems(preceding[-1]) & own
        ):
            preceding.pop()
        counts_something_else = isinstance(slot, _COUNTED) and word_after(reply, found)
        return bool(preceding and reply.stems(preceding[-1]) & own) and not counts_something_else

    def _is_in_a_range(self, name: str, found: Found) -> bool:
        """ "5 or 6 seats" names the slot, but not one value for it."""
        others = (f for f in self._free(name) if f != found)
        gaps = (
            self._reply.plain[min(f.end, found.end) : max(f.start, found.start)] for f in others
        )
        return any(gap.strip() in RANGE_WORDS for gap in gaps)

    def _take_correction(self) -> None:
        """An unnamed value after "actually" replaces the latest answer that it could."""
        scene = self._scene
        asked = self._slots.get(scene.asked or "")
        for age, name in enumerate(reversed(scene.answered)):
            found = self._free(name) if name in self._slots else []
            same_type = asked is not None and asked.type == scene.slots[name].type
            fits_asked = asked is not None and any(f.value for f in self._free(str(scene.asked)))
            # "Make it 3", straight after a number, is about that number.
            about_the_last = (
                age == 0 and same_type and vocabulary.REPLACEMENT.search(self._reply.plain)
            )
            if found and (not fits_asked or about_the_last) and len(self._unexplained(found)) < 2:
                self._take(name, found)

    def _take_volunteered(self) -> None:
        """Unnamed values for other slots count only if the reply holds nothing else."""
        scene = self._scene
        spare = {name: self._free(name) for name in self._slots if name not in self._values}
        spare = {name: found for name, found in spare.items() if found and name != scene.asked}
        everything = [*self._taken, *(place for found in spare.values() for place in found)]
        only_values = not self._unexplained(everything)
        for name, found in spare.items():
            slot, before = self._slots[name], self._reply.plain[: found[0].start]
            contested = any(
                o != name and set(map(str, found)) & set(map(str, f)) for o, f in spare.items()
            )
            refusing = self._correcting or vocabulary.NO.match(self._reply.plain)
            # An address has no place among the words, so no cue can stand beside it.
            named = (
                only_values
                and not found[0].end
                and self._reply.stems(self._reply.plain) & self._cues[name]
            )
            if (
                contested
                or _OWNED.search(before)
                or (name in scene.answered and not (refusing or named))
            ):
                continue
            if isinstance(slot, _COUNTED):
                # "A table for 2", as a first message, or "no, 3" to a summary.
                counted = word_after(self._reply, found[0])
                people = not counted or _PEOPLE.match(self._reply.plain, found[0].end)
                opening = scene.asked is None and _FOR.search(before) and people
                wanted = bool(opening) or (name in scene.answered and only_values)
            else:
                wanted = only_values or isinstance(slot, _UNMISTAKABLE) or scene.asked is None
            if wanted:
                self._take(name, self._free(name))

    def _unexplained(self, places: list[Found]) -> list[str]:
        reply = self._reply
        known = reply.stems(reply.question).union(*self._cues.values())
        rest = words(vocabulary.CORRECTION.sub(" ", blank(reply.plain, places).replace("_", " ")))
        return [w for w in rest if w not in vocabulary.FILLER and not reply.stems(w) <= known]
