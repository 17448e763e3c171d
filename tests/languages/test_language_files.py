"""The files in turnkeeper/languages."""

import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest
from ruamel.yaml import YAML

from tests.support.deployment import DEMO_FLOW
from tests.support.flows import Visit
from tests.support.reading import read
from turnkeeper.languages import language as languages
from turnkeeper.languages.phrases import Command, NoticeName, PhraseName
from turnkeeper.understanding.words.lexicon import expand

PLAIN = YAML(typ="safe").load(Path(__file__).parents[1] / "data" / "plain_replies.yaml")
ITALIAN = """
phrases: {guess: "Intendevi {{ value }}?"}
words: {yes: "sì, certo", courtesy: grazie}
tables: {days: {1: domani}}
"""
WITH_ITALIAN = """
import sys
from pathlib import Path
from turnkeeper.languages import language as languages
languages.FOLDER = Path(sys.argv[1])
from tests.support.reading import read
for slot, text in ("boolean", "certo, grazie"), ("date", "domani"), ("date", "3 maggio"):
    print(read(slot, text, "Va bene?", "it").value)
print(read("integer", "ventitré", "Quanti?", "it").value, languages.phrase("guess", "it"))
"""


def placeholders(texts):
    return {name: set(re.findall(r"{+ ?(\w+)", text)) for name, text in texts.items()}


@pytest.mark.parametrize("code", ["en", "pt", "es", "fr", "de"])
def test_each_language_has_every_phrase_and_act(code):
    language, english = languages.load_language(code), languages.load_language("en")
    assert language.phrases.keys() == {*get_args(PhraseName), *get_args(NoticeName)}
    assert language.acts.keys() == set(get_args(Command))
    assert placeholders(language.phrases) == placeholders(english.phrases)
    assert placeholders(language.expected) == placeholders(english.expected)


@pytest.mark.parametrize("group", PLAIN, ids=lambda group: group["question"])
def test_a_plain_answer_is_stored_at_once(group):
    slot, question, locale, plain = map(group.get, ("slot", "question", "locale", "plain"))
    assert {text: read(slot, text, question, locale).value for text in plain} == plain


@pytest.mark.parametrize("dress", ["{}.", "{}!", "{} :)", "  {}\n"])
def test_a_full_stop_or_the_like_changes_no_answer(dress):
    changed = {
        text: stored
        for group in PLAIN
        for text, meant in group["plain"].items()
        if (
            stored := read(
                group["slot"], dress.format(text), group["question"], group["locale"]
            ).value
        )
        != meant
    }
    assert changed == {}


@pytest.mark.parametrize("code", languages.codes())
def test_every_listed_yes_and_no_is_one_however_it_ends(code):
    words = languages.load_language(code).words
    listed = {
        " ".join(text.split()): kind == "yes"
        for kind in ("yes", "no")
        for text in expand(words[kind])
    }
    # English has thousands, which differ only in their middles.
    sample = sorted(listed.keys() - set(expand(words["content"])), key=lambda t: (len(t), t))[:300]
    said = {form.format(text): listed[text] for text in sample for form in ("{}", "{}.", "{}!")}
    misread = [
        t
        for t, meant in said.items()
        if read("boolean", t.capitalize(), locale=code).value is not meant
    ]
    assert misread == []


def test_a_flow_speaks_the_visitors_language():
    assert Visit(locale="de-AT", f=DEMO_FLOW).reply("abbrechen") == languages.phrase(
        "cancelled", "de"
    )
    assert languages.phrase("cancelled", "de") != languages.phrase("cancelled", "en")


@pytest.mark.parametrize(
    ("slot", "locale", "question", "text"),
    [
        ("integer", "it", "Quante persone siete?", "non 5"),
        ("integer", "it", "Quante persone siete?", "5 mila"),
        ("integer", "ja", "何名様ですか", "5万"),
        ("integer", "tr", "Kaç kişi olacaksınız?", "5 değil"),
        ("date", "nl", "Welke dag komt u?", "niet op 2027-03-01"),
        ("boolean", "pl", "Czy mam obciążyć kartę?", "ja nie"),
        ("boolean", "sv", "Ska jag debitera kortet?", "okej, inte nu"),
    ],
)
def test_in_a_language_with_no_file_it_asks(slot, locale, question, text):
    assert read(slot, text, question, locale).value is None
    assert read("integer", "5", question, locale).value == 5


@pytest.mark.slow
def test_a_new_language_needs_only_a_file(tmp_path):
    shutil.copy(str(languages.FOLDER / "en.yaml"), tmp_path)
    (tmp_path / "it.yaml").write_text(ITALIAN)
    said = subprocess.check_output([sys.executable, "-c", WITH_ITALIAN, tmp_path], text=True)
    assert said.splitlines() == ["True", "2027-01-14", "2027-05-03", "23 Intendevi {{ value }}?"]
