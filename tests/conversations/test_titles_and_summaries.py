"""Titles, compaction, and keeping the prompt inside the model's window."""

from tests.support.provider import SUMMARY, TITLE, Answer, Refuse
from tests.support.waiting import eventually


def small_model(provider):
    return f"vendor: openai_compat\nurl: {provider.url}/v1\nmodel: small\ncontext_window: 1000"


def test_the_model_titles_the_first_exchange_once(shared, provider):
    chat, question = shared.chat(), provider.script(Answer(["Hello."]))
    with chat.following() as live:
        chat.say(question)
        assert live.until("title").data == {"title": TITLE}
    chat.say("more")
    chat.post("close")
    shared.wait_for_workflow_to_end(chat)
    assert chat.view()["title"] == TITLE
    assert len(provider.calls_about(question, "title")) == 1


def test_the_title_falls_back_on_the_first_message(shared, provider):
    chat, question = shared.chat(), provider.script(Refuse(500), purpose="title")
    with chat.following() as live:
        chat.say(question)
        assert live.until("title").data == {"title": question}


def test_compact_gives_the_model_a_summary_and_keeps_the_transcript(shared, provider):
    chat = shared.chat()
    assert chat.post("compact").json()["code"] == "nothing_to_compact"
    chat.say("My name is Ana.")
    chat.say("I need 12 seats.")
    chat.post("close")
    shared.wait_for_workflow_to_end(chat)

    with chat.following() as live:
        compacted = chat.post("compact").json()
        assert live.until("compacted").data == {
            "content": SUMMARY,
            "throughTurn": 2,
            "automatic": False,
        }
    assert len(compacted["messages"]) == 4
    assert chat.post("compact").json()["summary"] == compacted["summary"]

    chat.say(question := provider.script(Answer(["Ana."])))
    system, *rest = provider.calls_about(question)[0].prompt
    assert system[1].startswith("Sell.")
    assert SUMMARY in system[1]
    assert rest == [("user", question)]


def test_a_failed_compaction_changes_nothing(shared, provider):
    chat = shared.chat()
    chat.say(provider.script(Refuse(401), purpose="summary"))
    failed = chat.post("compact")
    assert (failed.status_code, failed.json()["code"]) == (502, "model_key_refused")
    assert chat.view()["summary"] is None


def test_a_long_conversation_is_summarised_and_never_overflows(shared, provider):
    chat = shared.chat(shared.add_agent(small_model(provider)))
    for number in range(20):
        chat.say(f"{chat.id} {number} " + "words " * 40)
    eventually(lambda: chat.view()["summary"])
    chat.say(question := provider.script(Answer(["Yes."])))

    assert SUMMARY in provider.calls_about(question)[0].prompt[0][1]
    assert f"{chat.id} 0 " in provider.calls_about(chat.id, "summary")[0].prompt[1][1]
    prompts = [call.prompt for call in provider.calls if call.body.get("model") == "small"]
    assert max(sum(len(text) for _, text in prompt) for prompt in prompts) / 3 <= 750
    assert len(chat.view()["messages"]) == 42


def test_when_summarising_fails_the_window_is_trimmed(shared, provider):
    chat = shared.chat(shared.add_agent(small_model(provider)))
    chat.say(oldest := provider.script(Refuse(400), purpose="summary"))
    for number in range(8):
        chat.say(f"{number} " + "words " * 60)
    chat.say(question := provider.script(Answer(["Yes."])))
    prompt = provider.calls_about(question)[0].prompt
    assert ("user", oldest) not in prompt
    assert [role for role, _ in prompt[:3]] == ["system", "user", "assistant"]


def test_a_provider_that_counts_more_tokens_gets_a_smaller_prompt(shared, provider):
    chat = shared.chat()
    for number in range(6):
        chat.say(f"{number} " + "words " * 50)
    too_long = Refuse(400, "This model's maximum context length is 300 tokens.")
    question = provider.script(too_long, Answer(["Fits."]))
    assert chat.say(question)["reply"] == "Fits."
    first, second = provider.calls_about(question)
    assert len(second.prompt) < len(first.prompt)


def test_a_message_larger_than_the_window_fails_alone(shared, provider):
    chat = shared.chat(shared.add_agent(small_model(provider)))
    chat.say("Remember me.")
    assert chat.post("messages", text="東" * 2000).json()["code"] == "context_overflow"
    chat.say(question := provider.script(Answer(["I do."])))
    assert ("user", "Remember me.") in provider.calls_about(question)[0].prompt
