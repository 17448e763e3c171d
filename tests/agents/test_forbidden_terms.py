import pytest
from hypothesis import given
from hypothesis import strategies as st

from turnkeeper.agents.censor import Censor, censored

TERMS = ("cheap", "free trial", "free", "guarant*", "C++", "激安", "café", "a b a c")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Cheap, CHEAP and _cheap_!", "[redacted], [redacted] and _[redacted]_!"),
        ("cheaper, carefree", "cheaper, carefree"),
        ("a free-trial, a free\ntrial, free tr", "a [redacted], a [redacted], [redacted] tr"),
        ("guaranteed in C++.", "[redacted] in [redacted]."),
        ("che**ap** or ch\u200beap", "[redacted]** or [redacted]"),
        ("これは激安です。cheapです", "これは[redacted]です。[redacted]です"),
        ("CAFÉ cafe\u0301 cafe", "[redacted] [redacted] cafe"),
    ],
)
def test_terms_are_masked_as_whole_words(text, expected):
    assert censored(text, TERMS) == expected


pieces = st.sampled_from(
    [*"abc *+激安\n", "che", "ap", "free", " tri", "al", "guar", "ant", "C", "a b "]
)


@given(st.lists(pieces, max_size=25))
def test_where_the_text_is_split_makes_no_difference(tokens):
    whole = Censor(TERMS)
    whole._held = "".join(tokens)
    expected = whole.flush()
    for split in (tokens, "".join(tokens)):
        censor = Censor(TERMS)
        assert "".join(map(censor.feed, split)) + censor.flush() == expected


def test_only_what_could_become_a_term_is_held_back():
    censor = Censor(TERMS)
    assert [censor.feed(piece) for piece in ("Hello", " che", "ese ")] == ["Hello", " ", "cheese "]
