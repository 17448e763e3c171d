"""A visitor of an agent that has a queue and no flow."""

from datetime import UTC, datetime

import pytest

from tests.studio.test_backtests import backtest, counts
from tests.support.provider import Answer, Use
from tests.team_inbox.team import AT_ONCE, Team, at, said_by_people
from tests.team_inbox.test_queues import NEVER
from turnkeeper.base.settings import RouterSettings
from turnkeeper.flows.inputs import TimeUp
from turnkeeper.models.local_embeddings import embedder
from turnkeeper.understanding import person
from turnkeeper.understanding.reply import Situation

ASK, TOOL = "I want to talk to a human", "hand_off_to_person"


@pytest.mark.parametrize(
    ("text", "locale", "expected"),
    [
        ("agent please", "en", "made"),
        ("Can I speak to someone about my bill?", "en", "made"),
        ("I don't want a bot, I want a human", "en", "made"),
        ("is there a human I can speak with", "en", "made"),
        ("Quero falar com uma pessoa", "pt", "made"),
        ("a live agent asap", "en", "made"),
        ("never mind", "en", "withdrawn"),
        ("cancel my order", "en", None),
        ("Customer service hours?", "en", None),
        ("Are you a real person?", "en", None),
        ("A real person would know that", "en", None),
        ("Atendimento ao cliente foi péssimo", "pt", None),
        ("I don't want to talk to a human", "en", None),
        ("I want a person to be added to my booking", "en", None),
        ("How do I talk to my manager about a raise?", "en", None),
    ],
)
def test_a_request_is_told_from_talk_about_people(text, locale, expected):
    embed = embedder(RouterSettings().embedding_model).embed_now
    assert person.read(text, Situation(datetime.now(UTC), locale, embed)) == expected


def test_a_visitor_waits_with_the_agent_until_a_person_takes_over(team, shared, provider, ana):
    chat = shared.chat(shared.add_agent(queue=team.queue))
    assert chat.say(ASK)["reply"].startswith("I have asked a person")
    assert chat.say("A human!")["reply"].startswith("Nobody has joined yet")
    [waiting] = team.listed(ana)
    assert (waiting["status"], waiting["request"]) == (
        "requested",
        "The visitor asked for a person.",
    )
    meanwhile = provider.script(Answer(["At nine."]))
    assert chat.say(meanwhile)["reply"] == "At nine."
    [call] = provider.calls_about(meanwhile)
    assert ("has been asked to join" in call.texts("system")[0], call.tools) == (True, {})

    at(ana, chat).post("takeover").raise_for_status()
    at(ana, chat).post("replies", text="Hello").raise_for_status()
    at(ana, chat).post("handback").raise_for_status()
    assert (said_by_people(chat), team.listed(ana)) == ([(ana.key_name, "Hello")], [])
    assert (chat.view()["handoff"], chat.say("continue")["reply"]) == (None, "You said: continue")


def test_a_request_ends_when_it_is_taken_back_or_times_out(team, shared, ana):
    chat = shared.chat(shared.add_agent(queue=team.queue))
    chat.say(ASK)
    assert chat.say("continue")["reply"].startswith("All right")
    assert team.listed(ana) == []
    chat.say(ASK)
    shared.with_backend(lambda backend: backend.workflows.act(chat.id, TimeUp()))
    assert (chat.answers()[-1], team.listed(ana)) == ("Sorry, nobody was able to join.", [])
    for status in ("cancelled", "expired"):
        waits = shared.with_backend(lambda b, s=status: b.waits.listed("person", s, chat.id, 5))
        assert len(waits) == 1


def test_a_closed_queue_takes_a_message_and_no_queue_promises_nobody(shared, ana):
    team = Team(shared, NEVER)
    told = shared.chat(shared.add_agent(queue=team.queue)).say(ASK)["reply"]
    assert told.startswith("Nobody is available right now. Leave your message")
    assert len(team.listed(ana)) == 1
    assert shared.chat(shared.add_agent()).say(ASK)["reply"] == f"You said: {ASK}"


def test_a_model_hands_off_only_if_it_may(team, shared, provider, ana):
    question = provider.script(Answer(["I cannot refund that.", Use(TOOL), Use("add", a=1)]))
    chat = shared.chat(shared.add_agent(queue=team.queue, may_hand_off=True, tools=["add"]))
    assert chat.say(question)["reply"].startswith("I cannot refund that.\n\nI have asked a person")
    assert (chat.view()["toolCalls"], len(provider.calls_about(question))) == ([], 1)

    question = provider.script(Answer([Use(TOOL)]), Answer(["Sorry."]))
    other = shared.chat(shared.add_agent(queue=team.queue, tools=["add"]))
    assert other.say(question)["reply"] == "Sorry."
    assert [one["request"] for one in team.listed(ana)] == ["The agent asked for a person."]


def test_a_flow_that_ran_while_a_person_was_awaited_is_backtested_as_it_ran(team, shared):
    source = AT_ONCE.replace("handoff,", f"handoff, queue: {Team(shared).queue},")
    chat = shared.chat(shared.add_agent(flows={"meanwhile": source}, queue=team.queue))
    chat.say(ASK)
    chat.post("flows", flow="meanwhile").raise_for_status()
    chat.settled()
    assert counts(backtest(shared, source, flow="meanwhile")) == (1, 0, 0)
