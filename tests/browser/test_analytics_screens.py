"""The Analytics and Experiments screens."""

from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from tests.analytics.trials import VARIANTS, Trial
from tests.support.browser import button, serious_violations, sign_in
from turnkeeper.analytics.rows import Row, Verdict

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(api_alone):
    return api_alone


def visit(page, site, path):
    sign_in(page, site)
    page.goto(f"{site.api.url}/console#/{path}")


def test_promoting_a_winner_and_reading_an_earlier_round(page, site):
    trial = Trial(site, VARIANTS.replace("New?", "First try?")).record(old=(100, 50), new=(100, 65))
    visit(page, site, "experiments")
    card = page.get_by_role("region", name=trial.id)
    expect(card).to_contain_text("The z-test favours new")
    expect(button(card, "Promote the winner")).to_be_disabled()

    trial.define(VARIANTS)
    trial.won_by().edit(enabled=False)
    page.reload()
    expect(card).to_contain_text("The count began afresh after the variants were changed.")
    button(card, "Promote the winner").click()
    button(page, "Promote").dblclick()
    expect(card).to_contain_text("new was promoted, and version 2 of the flow holds it.")
    assert '"New?"' in trial.exported()[trial.flow_file]
    card.get_by_label("Round").select_option("1")
    expect(card).to_contain_text("65.0%")
    assert serious_violations(page) == []


def test_the_form_keeps_numbered_variants_in_order(page, site):
    trial = Trial(site, "name: Numbers\nvariants: {control: {}, 2: {}, 1: {}}")
    visit(page, site, "setup?kind=Experiments")
    button(page, "Numbers").click()
    button(page, "Add variant").click()
    page.get_by_label("Label", exact=True).last.fill("0")
    button(page, "Save").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    assert [arm["label"] for arm in trial.standing()["variants"]] == ["control", "2", "1", "0"]


def test_many_agents_a_team_and_unknown_labels(page, site):
    now = datetime.now(UTC)
    common = {"started_at": now, "last_activity_at": now, **dict(Verdict.unclassified(now))}
    agents = ["crew"] * 3 + [f"agent{n}" for n in range(30)]
    site.database.chat_sessions.delete_many({})
    site.database.chat_sessions.insert_many(
        Row(conversation_id=f"c{n}", agent_id=id, **common).model_dump()
        for n, id in enumerate(agents)
    )
    site.apply({"teams/crew.yaml": "name: Crew\nagents: [sales]"})
    visit(page, site, "analytics")
    by_agent = page.get_by_role("region", name="Sessions by agent")
    button(by_agent, "Show 23 more, with 23 sessions").click()
    expect(by_agent.get_by_role("listitem")).to_have_count(31)

    page.get_by_label("Agent", exact=True).select_option(label="Crew (team)")
    expect(page.get_by_role("region", name="Total chat sessions")).to_have_text(
        "Total chat sessions3"
    )
    scorecard = page.get_by_role("region", name="Scorecard by agent")
    expect(scorecard).to_contain_text("3 unknown")
    expect(scorecard).not_to_contain_text("0%")
    expect(page.get_by_role("region", name="Goal-achievement rate")).to_contain_text(
        "Unknown in 3 of 3 labelled sessions."
    )
