"""Visitors get an apology in their language, and staff get the cause."""

import pytest

from tests.support.provider import Refuse
from tests.support.receiver import Receiver
from turnkeeper.base.references import reference_to
from turnkeeper.languages import language

HOOK = """
name: Hook
slots: {n: {type: integer}}
start: ask
nodes:
  ask: {type: question, slot: n, ask: "?", next: tell_crm}
  tell_crm: {type: webhook, url: "URL", next: done}
  done: {type: end}
"""


def causes_in(site, chat):
    view = site.client_for("operator").get(f"/conversations/{reference_to(chat.id)}").json()
    return " ".join(view["messages"][-1]["causes"])


@pytest.mark.parametrize("locale", ["en", "pt-BR", "de"])
def test_a_refused_webhook_names_no_step_and_no_status(shared, locale):
    with Receiver(400) as receiver:
        agent = shared.add_agent(flows={"hook": HOOK.replace("URL", receiver.url)})
        chat = shared.chat(agent, flow="hook", locale=locale)
        told = str([event.data for event in chat.stream("5", id="m")])
    told += chat.post("messages", text="5", id="m").text + str(chat.view())
    assert chat.view()["messages"][-1]["content"] == language.phrase("failed", locale)
    assert not any(word in told for word in ("HTTP", "webhook", "stopped at"))
    assert "'tell_crm': the webhook failed: its receiver answered HTTP 400" in causes_in(
        shared, chat
    )


def test_a_designer_can_reword_the_apology(shared):
    with Receiver(400) as receiver:
        flow = HOOK.replace("URL", receiver.url) + "wording: {failed: Please call us.}"
        chat = shared.chat(shared.add_agent(flows={"hook": flow}), flow="hook")
        assert chat.post("messages", text="5").json()["detail"] == "Please call us."


def test_a_providers_errors_reach_no_visitor_by_any_protocol(shared, provider):
    chat, url = shared.chat(locale="es"), shared.api.url
    question = provider.script(Refuse(503), Refuse(401))
    messages = [{"id": "1", "role": "user", "content": question}]
    run = {
        "threadId": "t",
        "runId": "r",
        "state": {},
        "tools": [],
        "context": [],
        "forwardedProps": {},
    }
    post = shared.visitor.post
    told = [
        str(chat.stream(question)),
        str(chat.view()),
        post(f"{url}/v1/chat/completions", json={"model": "sales", "messages": messages}).text,
        post(f"{url}/api/v2/ai-agent/sales/chat", json={"messages": messages}).text,
        post("/agents/sales/ag-ui", json={**run, "messages": messages}).text,
        post(
            f"{url}/aisvc/api/v1/conversations?nsfilter=default&sync=true",
            json={"_teamId": "sales", "_input": {"message": question}},
        ).text,
    ]
    assert all("Perdón" in text or "Sorry, something" in text for text in told)
    assert not any(word in "".join(told) for word in ("HTTP", "PROVIDER_KEY", "'main'"))
    assert "Check PROVIDER_KEY" in causes_in(shared, chat)


def test_a_notice_that_was_stored_with_its_cause_as_its_text_is_an_apology_too(shared, provider):
    (chat := shared.chat()).post("messages", text=provider.script(Refuse(401)))
    as_before = {"$set": {"content": "Check PROVIDER_KEY."}, "$unset": {"causes": ""}}
    shared.database.messages.update_one({"conversation": chat.id, "role": "system"}, as_before)
    assert chat.view()["messages"][-1]["content"] == language.phrase("failed", None)
    assert causes_in(shared, chat) == "Check PROVIDER_KEY."
