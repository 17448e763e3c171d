from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from turnkeeper.flows.definition import AnySlot
from turnkeeper.understanding.interpreter import try_slot
from turnkeeper.understanding.reply import Situation, prepare

WEDNESDAY = datetime(2027, 6, 16, 10, tzinfo=ZoneInfo("UTC"))
PLANS = {"type": "choice", "choices": ["Team", "Team Plus", "Básico", "C++", "No", "Enterprise"]}
SLOTS = {
    "plan": PLANS,
    "plans": {**PLANS, "multiple": True},
    "named": {
        "type": "choice",
        "choices": ["s", "l"],
        "display": {"s": {"pt": "Pequeno"}},
        "synonyms": {"l": ["big"]},
    },
    "birthday": {"type": "date", "prefer": "past"},
    "office hour": {"type": "time", "min": "09:00", "max": "17:00"},
    "code": {"type": "pattern", "pattern": r"[A-Z]{2}-\d{3}"},
}
CASES = {
    ("email", None): {
        "It's Ana.Lee+demo@example.com.": "Ana.Lee+demo@example.com",
        "Ana <o'neil@example.co.uk>": "o'neil@example.co.uk",
        "'joão@example.com'": "joão@example.com",
        **dict.fromkeys(["a@example.com or b@example.com", "ana@example", "a..b@example.com"]),
    },
    ("integer", None): {
        **{"0": 0, "none": 0, "We need 60 seats.": 60, "twenty-five": 25, "just one": 1, "-3": -3},
        **{"１２": 12, "1,200": 1200, "$1,760": 1760, "3 of us on June 20th at 7 pm": 3},
        **{"4, sorry, I meant 5": 5, "not 4 but 5": 5, "how about six?": 6, "vinte": 20},
        **dict.fromkeys(["1.200", "2.5", "10-20", "5 or 6", "lots", "not 5"]),
        **{"5k": 5000, "2 dozen": 24, "me and 2 others": 3},
        **dict.fromkeys(
            [
                "more than 50",
                "a1@b.co",
                "one moment",
                "Do you take 100 seats?",
                "9" * 400,
                "1," * 400 + "1",
            ]
        ),
    },
    ("integer", "pt-BR"): {
        "1.200": 1200,
        "vinte e dois": 22,
        "uma mesa para quatro": 4,
        "só uma": 1,
        "um momento": None,
    },
    ("integer", "es"): {"somos tres": 3, "veintiuno": 21, "más de 10": None},
    ("integer", "zz-ZZ"): {"7": 7},
    ("number", None): {
        "about 2.5 kg": 2.5,
        "$1,299.99": 1299.99,
        "two point five": 2.5,
        "2,5": 2.5,
    },
    ("number", "pt-BR"): {"R$ 1.299,90": 1299.9, "2.5": 2.5},
    ("boolean", None): {
        **dict.fromkeys(
            ["Yes", "yep, thanks", "sure, why not", "no problem", "Sounds good. Is it far?", "👍"],
            True,
        ),
        **dict.fromkeys(
            ["no thanks", "Nope", "not really", "that's not right", "I don't think so"], False
        ),
        **dict.fromkeys(
            ["maybe", "I'm not sure", "yes and no", "Is that good?", "yes, but on Friday", "banana"]
        ),
    },
    ("boolean", "pt"): {"sim, pode ser": True, "não, obrigado": False, "não sei": None},
    ("boolean", "es"): {"Sí, claro": True, "no, gracias": False, "tal vez": None},
    ("plan", None): {
        **{"team": "Team", "Team Plus, please": "Team Plus", "basico": "Básico", "c++": "C++"},
        **{"no": "No", "enterprize": "Enterprise", "the second one": "Team Plus", "3": "Básico"},
        "not Team, Enterprise": "Enterprise",
        **dict.fromkeys(["not Team", "Team or Básico", "what is Team?", "steam", "9"]),
    },
    ("plans", None): {
        "enterprise and team": ["Team", "Enterprise"],
        "Team but not C++": ["Team"],
        "what?": None,
    },
    ("named", "pt"): {"pequeno": "s", "o pequeno": "s"},
    ("named", None): {"a big one": "l"},
    ("phone", "en-US"): {
        "call (202) 555-0123": "+12025550123",
        "+351 912 345 678": "+351912345678",
        "12345": None,
    },
    ("phone", "pt"): {"11 98765-4321": "+5511987654321"},
    ("url", None): {
        **{
            "it's example.com.": "https://example.com",
            "HTTP://a.example.org/x?y=1": "http://a.example.org/x?y=1",
        },
        **dict.fromkeys(["ana@example.com", "javascript:alert(1)", "no site"]),
    },
    ("date", None): {
        **{
            "tomorrow": "2027-06-17",
            "the day after tomorrow": "2027-06-18",
            "on Friday": "2027-06-18",
        },
        **{
            "next Monday": "2027-06-21",
            "Friday next week": "2027-06-25",
            "in two weeks": "2027-06-30",
        },
        **{
            "the 3rd": "2027-07-03",
            "July first": "2027-07-01",
            "Jan 5": "2028-01-05",
            "25/12": "2027-12-25",
        },
        **{
            "Friday, June 18": "2027-06-18",
            "2027-09-01": "2027-09-01",
            "not today, tomorrow": "2027-06-17",
        },
        **{
            "Sept 3, 2028": "2028-09-03",
            "the twenty-first of next month": "2027-07-21",
            "3 days from now": "2027-06-19",
        },
        **dict.fromkeys(
            ["next Friday", "Wednesday", "03/04", "February 30", "Monday, June 18", "soon"]
        ),
        **dict.fromkeys(["Monday or Tuesday", "I may go", "the 2nd floor", "3", "I sat down"]),
    },
    ("date", "en-US"): {"03/04/2028": "2028-03-04"},
    ("date", "en-GB"): {"03/04/2028": "2028-04-03"},
    ("date", "pt-BR"): {
        **{
            "amanhã de manhã": "2027-06-17",
            "sexta-feira": "2027-06-18",
            "dia 20": "2027-06-20",
            "no sábado": "2027-06-19",
        },
        **{
            "na segunda que vem": "2027-06-21",
            "primeiro de julho": "2027-07-01",
            "daqui a três dias": "2027-06-19",
            "03/04/28": "2028-04-03",
        },
    },
    ("date", "es"): {
        "mañana por la mañana": "2027-06-17",
        "pasado mañana": "2027-06-18",
        "el 5 de julio": "2027-07-05",
        "el próximo lunes": "2027-06-21",
        "dentro de una semana": "2027-06-23",
    },
    ("date", "fr"): {"demain": "2027-06-17", "14 juillet": "2027-07-14"},
    ("birthday", None): {
        "25 December": "2026-12-25",
        "31/12/85": "1985-12-31",
        "on Monday": "2027-06-14",
    },
    ("time", None): {
        **{
            "7pm": "19:00",
            "7:30 P.M.": "19:30",
            "noon": "12:00",
            "12 am": "00:00",
            "09:15": "09:15",
            "19": "19:00",
        },
        **{
            "quarter to one in the afternoon": "12:45",
            "five thirty pm": "17:30",
            "8 tonight": "20:00",
            "for 4 at 6 pm": "18:00",
        },
        **dict.fromkeys(["7", "at 7:30", "25:00", "2 to 4 pm", "3 pm or 4 pm", "later"]),
    },
    ("time", "pt-BR"): {
        "às 15h": "15:00",
        "15h30": "15:30",
        "três e meia da tarde": "15:30",
        "meio-dia": "12:00",
        "9h": "09:00",
        "uma da tarde": "13:00",
    },
    ("time", "es"): {
        "a las cinco y cuarto de la tarde": "17:15",
        "a las 9 de la mañana": "09:00",
        "ocho menos cuarto de la noche": "19:45",
    },
    ("office hour", None): {"at 3": "15:00", "10": "10:00", "8 pm": None},
    ("code", None): {"it is AB-123.": "AB-123", "ab-123": "AB-123", "AB-1234": None},
    ("cpf", "pt-BR"): {
        "é 390.533.447-05": "39053344705",
        "390.533.447-06": None,
        "111.111.111-11": None,
    },
    ("cnpj", "pt-BR"): {
        "16.727.230/0001-97": "16727230000197",
        "12.ABC.345/01DE-35": "12ABC34501DE35",
    },
    ("cep", "pt-BR"): {"CEP 01310-100": "01310100", "1310-100": None},
}


def slot_of(kind):
    return TypeAdapter(AnySlot).validate_python(SLOTS.get(kind, {"type": kind}))


@pytest.mark.parametrize(("kind", "locale"), CASES)
def test_replies(kind, locale):
    situation, expected = Situation(WEDNESDAY, locale), CASES[kind, locale]
    assert {
        text: try_slot(slot_of(kind), prepare(text, situation)).value for text in expected
    } == expected


def test_tomorrow_is_the_visitors_own():
    now = datetime.fromisoformat("2026-03-01T02:30Z").astimezone(ZoneInfo("America/Los_Angeles"))
    assert try_slot(slot_of("date"), prepare("tomorrow", Situation(now))).value == "2026-03-01"


def test_the_question_says_which_number_is_meant():
    reply = prepare("four bedrooms and three baths", Situation(WEDNESDAY), "How many baths?")
    assert try_slot(slot_of("integer"), reply).value == 3


fragments = sorted({word for cases in CASES.values() for text in cases for word in text.split()})
texts = st.text() | st.lists(st.sampled_from(fragments), max_size=8).map(" ".join)


@given(texts, st.sampled_from([None, "pt-BR", "es", "fr", "ja", "ar-EG"]))
def test_any_reply_gives_a_valid_value_or_none(text, locale):
    for slot in map(slot_of, sorted({kind for kind, _ in CASES})):
        value = try_slot(slot, prepare(text, Situation(WEDNESDAY, locale))).value
        assert value is None or slot.accepts(value)
