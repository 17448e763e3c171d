"""The words for what the machine says."""

from collections.abc import Mapping

from turnkeeper.core.flows import templates
from turnkeeper.core.flows.definition import End, Flow, Question, Say
from turnkeeper.core.flows.machine import Speak
from turnkeeper.core.flows.slots import ChoiceSlot, SlotValue


def word(flow: Flow, speak: Speak, slots: Mapping[str, SlotValue]) -> tuple[str, tuple[str, ...]]:
    """The text of a message, and its quick replies."""
    match flow.nodes[speak.place.node]:
        case Question(ask=ask, slot=name):
            slot = flow.slots[name]
            hint = f"Sorry, I need {slot.expects()}.\n" if speak.again else ""
            choices = slot.choices if isinstance(slot, ChoiceSlot) else ()
            return hint + templates.render(ask, slots), choices
        case Say(say=say) | End(say=str(say)):
            return templates.render(say, slots), ()
        case silent:
            raise TypeError(f"Node {speak.place.node!r}, a {silent.type}, has nothing to say")
