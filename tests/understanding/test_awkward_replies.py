"""Replies that contain a value and do not give it."""

from pathlib import Path

import pytest
from ruamel.yaml import YAML

from tests.support.reading import read

GROUPS = YAML(typ="safe").load(Path(__file__).parents[1] / "data" / "awkward_replies.yaml")


@pytest.mark.parametrize("group", GROUPS, ids=lambda g: f"{g['slot']['type']}-{g['locale']}")
def test_nothing_is_stored_that_was_not_meant(group):
    allowed = dict.fromkeys(group.get("none", ())) | group.get("only", {})
    allowed |= dict.fromkeys(group.get("not_yes", ()), False)
    stored = {
        text: read(group["slot"], text, group["question"], group["locale"]).value
        for text in allowed
    }
    assert {text: v for text, v in stored.items() if v not in (None, allowed[text])} == {}
