"""Access, errors and the API's description of itself."""

import pytest
from openapi_spec_validator import validate

from tests.support.client import Chat
from tests.support.processes import ADMIN_KEY


def problem(response):
    assert response.headers["content-type"] == "application/problem+json"
    document = response.json()
    assert document["status"] == response.status_code
    assert all(document[field] for field in ("type", "title", "detail"))
    return response.status_code, document["code"]


@pytest.mark.parametrize(
    "credentials",
    [
        lambda key: {"headers": {"Authorization": f"Bearer {key}"}},
        lambda key: {"headers": {"Key": key}},
        lambda key: {"auth": ("anyone", key)},
    ],
    ids=["bearer", "key header", "basic"],
)
def test_the_admin_key_in_each_form(shared, credentials):
    assert shared.visitor.get("/project", **credentials(ADMIN_KEY)).status_code == 200
    assert problem(shared.visitor.get("/catalog", **credentials("wrong"))) == (401, "unauthorized")


def test_visitors_cannot_read_or_change_the_project(shared):
    for method in ("GET", "POST"):
        response = shared.visitor.request(method, "/project", json={"files": {}})
        assert problem(response) == (401, "unauthorized")


def test_visitors_reach_only_what_is_public(shared):
    hidden = shared.add_agent(public=False)
    for body in (
        {"agentId": hidden},
        {"llmInstanceId": "main"},
        {"agentId": "sales", "llmInstanceId": "main"},
    ):
        assert problem(shared.visitor.post("/conversations", json=body))[0] == 404
    assert hidden not in shared.visitor.get("/catalog").text
    assert hidden in shared.admin.get("/catalog").text

    chat = Chat.begin(shared.admin, hidden)
    assert chat.say("hi")["reply"] == "You said: hi"
    for route in ("", "/events"):
        assert shared.visitor.get(chat.path + route).status_code == 404
    for route in ("messages", "flows", "stop", "close", "compact"):
        assert Chat(shared.visitor, chat.id).post(route).status_code == 404


def test_taking_public_away_ends_a_visitors_conversation_but_keeps_it_readable(shared):
    agent = shared.add_agent()
    chat = shared.chat(agent)
    chat.say("hi")
    shared.apply({f"agents/{agent}.yaml": "name: Agent"})
    assert problem(chat.post("messages", text="again")) == (403, "not_public")
    assert problem(chat.post("compact")) == (403, "not_public")
    assert chat.answers() == ["You said: hi"]


def test_direct_chat_with_a_public_model(shared, provider):
    llm = {"vendor": "openai_compat", "url": f"{provider.url}/v1", "model": "m", "public": True}
    shared.apply({"llms/open.yaml": str(llm)})
    details = {
        "locale": "pt-BR",
        "timezone": "America/Sao_Paulo",
        "metadata": {"utm": {"a.b": [1]}},
    }
    chat = shared.chat(None, llmInstanceId="open", **details)
    assert chat.say(chat.id)["reply"] == f"You said: {chat.id}"
    assert provider.calls_about(chat.id)[0].prompt == [("user", chat.id)]
    assert details.items() <= chat.view().items()


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"{", "Invalid JSON"),
        (b"\xff\xfe", "Invalid JSON"),
        (b"[]", "object"),
        (b"{}", "needs agentId, teamId or llmInstanceId"),
        (b'{"agentId": {"$ne": null}}', "agentId"),
        (b'{"agentId": "sales", "flwo": "demo"}', "flwo"),
        (b'{"agentId": "sales", "timezone": "../../etc"}', "IANA"),
        (b'{"agentId": "sales", "locale": "not a locale"}', "locale"),
        (b'{"agentId": "sales", "metadata": {"a": NaN}}', "metadata"),
        (b'{"agentId": "sales", "metadata": {"a\\u0000": 1}}', "NUL"),
        (b'{"agentId": "sales", "metadata": {"a": 99999999999999999999}}', "too large"),
        (b'{"agentId": "sales", "metadata": {"a": "%s"}}' % (b"x" * 5000), "4,096 bytes"),
        (b'{"agentId": "sales", "metadata": {"a": [[[[[[1]]]]]]}}', "5 levels"),
        (b"[" * 100_000, "recursion limit"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_a_bad_request_is_told_its_cause(shared, body, cause):
    response = shared.visitor.post("/conversations", content=body)
    assert problem(response) == (400, "invalid_request")
    assert cause in response.json()["detail"]


@pytest.mark.parametrize(
    "body",
    [{}, {"text": " \n"}, {"text": 5}, {"text": "a", "id": ""}, {"text": "a", "id": "answer:1.1"}],
)
def test_a_bad_message_is_refused_and_not_stored(shared, body):
    chat = shared.chat()
    assert problem(chat.post("messages", **body)) == (400, "invalid_request")
    assert chat.view()["messages"] == []


def test_unknown_things_are_problems_too(shared):
    assert problem(shared.visitor.get("/conversations/nope")) == (404, "conversation_not_found")
    assert problem(shared.visitor.get("/conversations/%00%ff")) == (404, "conversation_not_found")
    assert problem(shared.visitor.get("/nothing")) == (404, "not_found")
    assert problem(shared.visitor.put("/conversations")) == (405, "method_not_allowed")
    assert problem(shared.chat().post("messages?wait=maybe", text="a")) == (400, "invalid_request")
    assert problem(shared.chat().post("stop", messageId="nope")) == (404, "message_not_found")


def test_openapi_is_valid_and_matches_a_response(shared):
    document = shared.visitor.get(f"{shared.api.url}/openapi.json").json()
    validate(document)
    send = document["paths"]["/api/v1/conversations/{id}/messages"]["post"]["responses"]
    assert set(send["200"]["content"]) == {"application/json", "text/event-stream"}
    name = send["200"]["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
    described = document["components"]["schemas"][name]["properties"]
    assert set(described) == set(shared.chat().say("hi"))
