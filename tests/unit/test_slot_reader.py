import pytest
from hypothesis import given
from hypothesis import strategies as st

from turnkeeper.core.flows.slots import ChoiceSlot, EmailSlot, IntegerSlot
from turnkeeper.services.slot_reader import read_slot

EMAIL, INTEGER = EmailSlot(type="email"), IntegerSlot(type="integer")
CHOICE = ChoiceSlot(type="choice", choices=("Team", "Team Plus", "Básico", "C++", "No"))


@pytest.mark.parametrize(
    ("reply", "address"),
    [
        ("It's Ana.Lee+demo@example.com.", "Ana.Lee+demo@example.com"),
        ("Ana <o'neil@example.co.uk>", "o'neil@example.co.uk"),
        ("'joão@example.com'", "joão@example.com"),
        ("a@example.com or b@example.com", None),
        ("ana@example", None),
        ("ana..lee@example.com", None),
    ],
)
def test_email(reply, address):
    assert read_slot(EMAIL, reply) == address


@pytest.mark.parametrize(
    ("reply", "locale", "number"),
    [
        ("0", None, 0),
        ("We need 60 seats.", None, 60),
        ("twenty-five", None, 25),
        ("just one", None, 1),
        ("-3", None, -3),
        ("１２", None, 12),
        ("1,200", "en-US", 1200),
        ("1.200", "pt-BR", 1200),
        ("vinte e dois", "pt", 22),
        ("7", "zz-ZZ", 7),
        *((unsure, None, None) for unsure in ("1.200", "2.5", "10-20", "5 or 6", "5k", "lots")),
        *((unsure, None, None) for unsure in ("not 5", "more than 50", "2 dozen", "a1@b.co")),
    ],
)
def test_integer(reply, locale, number):
    assert read_slot(INTEGER, reply, locale) == number


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        ("team", "Team"),
        ("Team Plus, please", "Team Plus"),
        ("o basico", "Básico"),
        ("c++", "C++"),
        ("no", "No"),
        ("not Team", None),
        ("Team or Básico", None),
        ("what is Team?", None),
        ("steam", None),
    ],
)
def test_choice(reply, choice):
    assert read_slot(CHOICE, reply) == choice


@given(st.text(), st.sampled_from([None, "pt-BR", "fr", "ja", "ar"]))
def test_any_reply_gives_a_value_of_the_right_type_or_none(reply, locale):
    assert read_slot(CHOICE, reply, locale) in (*CHOICE.choices, None)
    assert isinstance(read_slot(INTEGER, reply, locale), int | None)
    assert isinstance(read_slot(EMAIL, reply, locale), str | None)
