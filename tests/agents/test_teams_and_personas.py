"""Teams, and the personas that their agents speak in."""

from itertools import groupby
from threading import Event

import pytest

from tests.support.client import shown
from tests.support.provider import Answer, Refuse, Use

FILES = {
    "agents/finder.yaml": (
        "name: Finder\ndescription: Looks up invoices and billing\nsystem_prompt: Find.\n"
        "tools: [add]\ninvocation_message: Looking…"
    ),
    "agents/writer.yaml": (
        "name: Writer\ndescription: Writes poems\nsystem_prompt: Write.\nflows: [demo]"
    ),
    "teams/line.yaml": "name: Line\nagents: [finder, writer]\npublic: true",
    "teams/desk.yaml": "name: Desk\nagents: [finder, writer]\nmode: coordinator\npublic: true",
    "agents/voiced.yaml": "name: Voiced\npersona: brand\npublic: true",
    "personas/brand.yaml": """
name: Brand
tone: EXECUTIVE
verbosity: 1
style: direct
calibrate: true
mandatory_terms: Acme Cloud|members
forbidden_terms: [cheap, free trial, fine]
examples:
  - {question: How do I reset my password, answer: Use the reset link.}
  - {question: What does it cost, answer: From ten a month.}
  - {question: Where is my parcel, answer: On its way.}
  - {question: Is there a mobile app, answer: For both phones.}
  - {question: Who founded the company, answer: Two sisters.}
""",
}


@pytest.fixture(scope="module", autouse=True)
def definitions(shared):
    shared.apply(FILES)


def speakers(turn):
    return [message["agent"] for message in turn["messages"]]


def test_a_sequence_emits_every_event_and_phase_in_order(shared, provider):
    question = provider.script(Answer([Use("add", a=1)]), Answer(["Two."]), Answer(["A ", "poem."]))
    events = shared.chat(None, teamId="line").stream(question)

    told = (e.data["description"] if e.type == "process-status" else e.type for e in events)
    history = ["Loading conversation history", "Conversation history ready"]
    answer = ["llm-analysing", "Generating response...", "agent-message"]
    assert [kind for kind, _ in groupby(told)] == [
        *("conversation", "team-start", "agent-invoked", "agent-invocation-message", *history),
        *("Loading external tools", "External tools ready"),
        *("llm-analysing", "tool-invoked", "tool-result", *answer, "Finder finished"),
        *("agent-invoked", *history, *answer, "Writer finished"),
        *("team-done", "summary", "complete", "close"),
    ]
    assert events[3].data == {"agentName": "Finder", "message": "Looking…"}
    invoked, result = (e.data for e in events if e.type.startswith("tool-"))
    assert (invoked["callId"], invoked["agentName"]) == (result["callId"], "Finder")
    assert shown(events) == ["Two.", "A poem."]
    assert events[-3].data == {"content": "Two.\n\nA poem."}
    writer = provider.calls_about(question)[-1]
    assert (writer.prompt[0], writer.prompt[-2]) == (("system", "Write."), ("assistant", "Two."))
    assert not writer.tools


@pytest.mark.parametrize(
    ("choice", "expected"),
    [
        (Answer(['{"agents": ["writer"]}']), ["Writer"]),
        (Answer(['{"agents": ["Writer", "nobody", "finder"]}']), ["Writer", "Finder"]),
        (Refuse(500), ["Writer"]),
    ],
)
def test_a_coordinator_picks_who_answers(shared, provider, choice, expected):
    question = f"write me a poem, number {id(choice)}"
    provider.script(choice, purpose="coordinate", message=question)
    assert speakers(shared.chat(None, teamId="desk").say(question)) == expected


def test_stop_ends_the_teams_turn(shared, provider):
    chat, question = shared.chat(None, teamId="line"), provider.script(Answer(["Half", Event()]))
    with chat.streaming(question) as live:
        live.until_shown("Half")
        chat.post("stop")
        live.until("close")
    assert (chat.answers(), len(provider.calls_about(question))) == (["Half"], 1)
    assert speakers(chat.say("hello")) == ["Finder", "Writer"]


def test_a_team_offers_its_agents_flows_and_an_agent_is_a_team_of_one(shared):
    (question,) = shared.chat(None, teamId="line", flow="demo").created["messages"]
    assert (question["agent"], question["flow"]["node"]) == ("Writer", "email")
    assert speakers(shared.chat(None, teamId="sales").say("hello")) == ["Sales"]


def test_a_disabled_agent_is_passed_over(shared):
    first, second = shared.add_agent(enabled=False), shared.add_agent()
    shared.apply({"teams/half.yaml": f"name: Half\npublic: true\nagents: [{first}, {second}]"})
    assert speakers(shared.chat(None, teamId="half").say("hello")) == ["Agent"]


def test_a_persona_shapes_the_prompt(shared, provider):
    shared.chat("voiced").say(question := "I forgot my password")
    (call,) = provider.calls_about(question)
    system = call.prompt[0][1]
    for expected in ("executive", "one or two sentences", "direct", "Acme Cloud, members"):
        assert expected in system
    assert system.count("\nQ: ") == 3
    assert system.partition("\nQ: ")[2].startswith("How do I reset my password")
    assert (call.body["temperature"], call.body["max_tokens"]) == (0.4, 256)


def test_a_forbidden_term_never_reaches_the_wire(shared, provider):
    tokens = ["It is ch", "e", "ap. FREE", "\n tri", "al, no cheapskates. Che", "ap"]
    chat = shared.chat("voiced")
    with chat.following() as live:
        events = chat.stream(provider.script(Answer(tokens, pause=0.03)))
        assert live.until("title").data == {"title": "A [redacted] title"}
    masked = "It is [redacted]. [redacted], no cheapskates. [redacted]"
    assert shown(events) == shown(live.events) == chat.answers() == [masked]
    assert events[-3].data == {"content": masked}
