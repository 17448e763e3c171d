"""Which of the offered flows a visitor chose."""

from collections.abc import Sequence

from turnkeeper.flows.inputs import Offer
from turnkeeper.flows.slots.choice import ChoiceSlot
from turnkeeper.understanding.reply import Situation, prepare
from turnkeeper.understanding.values import read_value


def chosen_offer(offers: Sequence[Offer], text: str, situation: Situation) -> str | None:
    """By its button, or as any choice is read: "the second one"."""
    flows = {offer.label: offer.flow for offer in offers}
    slot = ChoiceSlot.model_construct(type="choice", choices=tuple(flows))
    return flows.get(str(read_value(slot, prepare(text, situation)).value))
