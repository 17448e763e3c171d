"""Words that change a reply's meaning also change what is stored."""

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.reading import read

PLANS = {"type": "choice", "choices": ["Solo", "Team", "Enterprise"]}
counts = st.integers(2, 999).map(str)
days = st.integers(1, 28)
hours = st.builds("{}:{:02}".format, st.integers(13, 22), st.integers(0, 59))

# For each locale: what may stand around a value, and then what may not.
WORDS = {
    "en-US": {
        "frames": ["{}", "{}, please", "ok, {}", "{} thanks", "Hi! {}."],
        "yes": ["yes", "sure", "ok", "go ahead", "👍"],
        "month": "May {}",
        "negation": ["not {}", "never {}", "{} won't do", "anything but {}", "{}? No way"],
        "condition": [
            "{} if it is free",
            "{} unless it rains",
            "if I must, {}",
            "{} when I'm paid",
        ],
        "scale": ["{} thousand", "{}k", "{} dozen", "{} million", "{} lakh", "{} bazillion"],
        "count": ["{} fewer", "{} more", "{} plus 3", "twice {}", "minus {}", "{} and a half"],
        "date": ["the day after {}", "2 weeks before {}", "a month from {}", "{} plus 3 days"],
        "time": ["an hour before {}", "20 minutes after {}", "{} plus an hour"],
    },
    "pt-BR": {
        "frames": ["{}", "{}, por favor"],
        "yes": ["sim", "claro", "pode ser"],
        "month": "{} de maio",
        "negation": ["{} não", "nunca {}", "tudo menos {}"],
        "condition": ["{} se for grátis", "{} desde que chova"],
        "scale": ["{} mil", "{} milhões", "{} dúzias"],
        "count": ["{} a menos", "mais {}", "o dobro de {}"],
        "date": ["dois dias depois de {}", "uma semana antes de {}"],
        "time": ["uma hora antes das {}", "meia hora depois das {}"],
    },
    "es-ES": {
        "frames": ["{}", "{}, gracias"],
        "yes": ["sí", "vale", "de acuerdo"],
        "month": "{} de mayo",
        "negation": ["{} no", "nunca {}", "todo menos {}"],
        "condition": ["{} si es gratis", "{} siempre que llueva"],
        "scale": ["{} mil", "{} millones", "{} docenas"],
        "count": ["{} menos", "{} más", "el doble de {}"],
        "date": ["dos días después del {}", "una semana antes del {}"],
        "time": ["una hora antes de las {}", "media hora después de las {}"],
    },
    "fr-FR": {
        "frames": ["{}", "{}, merci"],
        "yes": ["oui", "d'accord", "bien sûr"],
        "month": "{} mai",
        "negation": ["pas {}", "jamais {}", "tout sauf {}"],
        "condition": ["{} si c'est gratuit", "{} à condition qu'il pleuve"],
        "scale": ["{} mille", "{} millions", "{} douzaines"],
        "count": ["{} de moins", "{} de plus", "le double de {}"],
        "date": ["deux jours après le {}", "la veille du {}"],
        "time": ["une heure avant {}", "vingt minutes après {}"],
    },
    "de-DE": {
        "frames": ["{}", "{}, bitte"],
        "yes": ["ja", "gerne", "einverstanden"],
        "month": "{}. Mai",
        "negation": ["nicht {}", "{} nicht", "alles außer {}"],
        "condition": ["{} wenn es gratis ist", "{} falls es regnet"],
        "scale": ["{} tausend", "{} Millionen", "{} Dutzend"],
        "count": ["{} weniger", "{} mehr", "zweimal {}"],
        "date": ["zwei Tage nach dem {}", "eine Woche vor dem {}"],
        "time": ["eine Stunde vor {}", "zwanzig Minuten nach {}"],
    },
}


@st.composite
def changed_replies(draw):
    locale = draw(st.sampled_from(list(WORDS)))
    words = WORDS[locale]
    slot, values, own = draw(
        st.sampled_from(
            [
                ("integer", counts, ["scale", "count"]),
                ("number", counts, ["scale", "count"]),
                ("money", counts.map("€{}".format), ["scale", "count"]),
                ("date", days.map(words["month"].format), ["date"]),
                ("time", hours, ["time"]),
                ("boolean", st.sampled_from(words["yes"]), []),
                ("email", st.just("ana@example.com"), []),
                (PLANS, st.sampled_from(PLANS["choices"]), []),
            ]
        )
    )
    change = draw(st.sampled_from([c for k in ("negation", "condition", *own) for c in words[k]]))
    frame, value = draw(st.sampled_from(words["frames"])), draw(values)
    return slot, locale, frame.format(value), frame.format(change.format(value))


@settings(max_examples=settings.default.max_examples * 10)
@given(changed_replies())
def test_a_negation_condition_scale_or_offset_never_leaves_the_same_value(case):
    slot, locale, plain, changed = case
    stored = read(slot, plain, locale=locale).value
    assert stored is not None
    assert read(slot, changed, locale=locale).value != stored


unheard_of = st.text("bcdfgklmnprstvz", min_size=3, max_size=6).map(lambda word: f"zo{word}a")


@given(unheard_of, st.sampled_from(["{word} {value}", "{value} {word}", "{value}, {word}"]))
def test_a_word_that_no_list_has_counts_against_the_value(word, order):
    for slot, value in (("boolean", "yes"), ("integer", "5"), ("date", "May 3"), (PLANS, "Team")):
        assert read(slot, order.format(word=word, value=value)).value is None
