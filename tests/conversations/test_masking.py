"""Finding personal values in the forms that people and tools write them in."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from turnkeeper.conversations.privacy.masking import Masker, Placeholders, Restorer
from turnkeeper.conversations.privacy.personal_values import Personal
from turnkeeper.conversations.state import ConversationState
from turnkeeper.flows.definition import AnySlot
from turnkeeper.flows.state import FlowState


def holding(slot, value):
    flows = FlowState(slots={"pii_x": value})
    personal = Personal.at(ConversationState(active_at=datetime.now(UTC), flows=flows), {})
    personal.slots["pii_x"] = TypeAdapter(AnySlot).validate_python(slot)
    return personal


@pytest.mark.parametrize(
    ("slot", "value", "text", "shown"),
    [
        ({"type": "phone"}, "+14155550100", "on (415) 555-0100.", "on ([masked]."),
        ({"type": "cpf"}, "39053344705", "É 390.533.447-05", "É [masked]"),
        ({"type": "name"}, "Ana Lee", "Hi ANA, a banana?", "Hi [masked], a banana?"),
        ({"type": "name"}, "山田太郎", "山田太郎さん", "[masked]さん"),
        ({"type": "name"}, "Will Roe", "I will ask Will", "I will ask [masked]"),
        ({"type": "integer"}, 34, "34, not 134 or 34.5", "[masked], not 134 or 34.5"),
        ({"type": "date"}, "1990-03-05", "5th of March 1990, 3/5/90", "[masked], [masked]"),
        (
            {"type": "date"},
            "1990-03-05",
            "5 de março de 1990 ou 15.3.1990",
            "[masked] ou 15.3.1990",
        ),
        ({"type": "text"}, 'say "hi"\nnow', r'{"a": "say \"hi\"\nnow"}', '{"a": "[masked]"}'),
        ({"type": "text"}, "a.*(", "abc a.*(", "abc [masked]"),
        ({"type": "json"}, {"card": {"last": "x9921"}}, "ends in x9921", "ends in [masked]"),
        (
            {"type": "choice", "choices": ["Flu", "HIV"]},
            "HIV",
            "Flu or HIV",
            "[masked] or [masked]",
        ),
    ],
)
def test_a_value_is_found(slot, value, text, shown):
    assert Masker(holding(slot, value)).text(text) == shown


def test_each_part_of_a_value_is_restored_as_itself():
    hiding = Placeholders(holding({"type": "name"}, "Ana Smith"))
    sent = hiding.text(said := "Ask John Smith about Ana Smith.")
    assert ("Smith" in sent, hiding.restored(sent)) == (False, said)


@given(st.lists(st.sampled_from(["[", "pii_", "x", "]", " ", "[pii_x]", "[1]"]), max_size=12))
def test_a_placeholder_is_restored_however_the_tokens_fall(pieces):
    restorer = Restorer(Placeholders(holding({"type": "name"}, "Ana")))
    restored = "".join(map(restorer.feed, pieces)) + restorer.flush()
    assert restored == "".join(pieces).replace("[pii_x]", "Ana")
