"""Editing definitions over HTTP, and the catalogue."""

from unittest.mock import ANY

import pytest

from tests.support.provider import Answer

SPEC_RECORD = {
    "_name": "Parts Specialist",
    "_userType": "parts",
    "_description": "Knows parts",
    "_background": "You know parts.",
    "_config": {"_provider": "openai", "_model": "gpt-4o"},
    "_tools": ["GetNamedUserItemTool"],
    "_invocationMessage": "Checking…",
    "_namespaces": ["plant"],
}


@pytest.mark.parametrize(
    ("route", "fields"),
    [
        ("llm-instances", {"vendor": "ollama", "model": "m", "contextWindow": 4096}),
        ("agents", {"systemPrompt": "null\n  {{ now }} # y\u2028\x85 ", "mcpServers": []}),
        ("teams", {"agents": ["sales"], "mode": "coordinator"}),
        (
            "personas",
            {"forbiddenTerms": ["no", "007"], "examples": [{"question": "q", "answer": "a"}]},
        ),
        ("mcp-servers", {"command": "x", "env": {"A_B": "1"}, "enabled": False, "global": True}),
    ],
)
def test_create_read_update_and_delete(shared, route, fields):
    admin = shared.admin
    created = admin.post(f"/{route}", json={"name": "Olá Mundo", **fields})
    path = f"/{route}/ola-mundo"
    assert created.status_code == 201, created.text
    assert created.json() == admin.get(path).json() == created.json() | fields | {"id": "ola-mundo"}
    assert created.json() in admin.get(f"/{route}").json()["items"]
    assert admin.post(f"/{route}", json=created.json()).json()["code"] == "already_exists"
    assert admin.put(path, json=created.json()).json()["version"] == 1

    patched = admin.patch(path, json={"description": "New."}).json()
    assert patched["etag"] != created.json()["etag"]
    assert patched == created.json() | {"description": "New.", "version": 2, "etag": ANY}
    for method in ("GET", "PUT", "PATCH", "DELETE"):
        assert shared.visitor.request(method, path).status_code == 401
    assert admin.delete(path).status_code == 204
    assert admin.get(path).status_code == admin.patch(path, json={}).status_code == 404


def test_a_bad_edit_names_its_cause_and_changes_nothing(shared):
    id = shared.add_agent()
    for fields, status, cause in [
        ({"invocationMessage": "x" * 501}, 400, "invocationMessage"),
        ({"systemPromt": "x"}, 400, "systemPromt"),
        ({"persona": "nobody"}, 422, "personas/nobody.yaml"),
        ({"tools": ["wether"]}, 422, "Did you mean 'weather'?"),
    ]:
        refused = shared.admin.patch(f"/agents/{id}", json=fields)
        assert (refused.status_code, cause in refused.json()["detail"]) == (status, True)
    assert shared.admin.get(f"/agents/{id}").json()["version"] == 1
    shared.apply({"teams/needy.yaml": f"name: Needy\nagents: [{id}]"})
    assert "teams/needy" in shared.admin.delete(f"/agents/{id}").json()["detail"]


def test_an_edit_keeps_the_files_comments(shared):
    shared.apply({"personas/noted.yaml": "# Agreed with legal.\nname: Noted\n"})
    shared.admin.patch("/personas/noted", json={"tone": "formal"})
    exported = shared.admin.get("/project").json()["files"]["personas/noted.yaml"]
    assert exported == "# Agreed with legal.\nname: Noted\ntone: formal\n"


def test_a_key_is_used_and_never_read_back(shared, provider):
    fields = {"vendor": "openai_compat", "url": f"{provider.url}/v1", "model": "m"}
    shared.admin.put("/llm-instances/keyed", json={**fields, "apiKey": "sk-stored"})
    shared.apply({"agents/keyed.yaml": "name: K\nllm: keyed\npublic: true"})

    def key_after(**changes):
        view = shared.admin.put("/llm-instances/keyed", json=fields | changes).json()
        shared.chat("keyed").say(question := provider.script(Answer(["Hi."])))
        return view["hasApiKey"], provider.calls_about(question)[0].key

    assert key_after() == key_after(apiKey="") == (True, "sk-stored")
    stored = [
        list(shared.database[name].find()) for name in shared.database.list_collection_names()
    ]
    shown = [shared.admin.get(path).text for path in ("/llm-instances", "/project", "/catalog")]
    assert "sk-stored" not in str([stored, shown])
    assert key_after(apiKey="sk-next") == (True, "sk-next")
    assert key_after(apiKey=None) == (False, "no-key")


def test_enabled_and_public_are_honoured(shared, provider):
    llm = f"vendor: openai_compat\nurl: {provider.url}/v1\nmodel: m"
    id, private = shared.add_agent(llm, avatar="🙂"), shared.add_agent(public=False)
    chat = shared.chat(id)

    def listed(client):
        return {agent["id"]: agent["avatar"] for agent in client.get("/catalog").json()["agents"]}

    assert (listed(shared.visitor)[id], private in listed(shared.visitor)) == ("🙂", False)
    shared.admin.patch(f"/llm-instances/{id}", json={"enabled": 0})
    assert chat.post("messages", text="hi").json()["code"] == "model_disabled"
    shared.admin.patch(f"/agents/{id}", json={"enabled": False})
    assert id not in listed(shared.visitor) | listed(shared.admin)
    assert chat.post("messages", text="hi").json()["code"] == "disabled"
    assert shared.admin.post("/conversations", json={"agentId": id}).json()["code"] == "disabled"
    assert len(chat.view()["messages"]) == 2


def test_an_underscore_record_becomes_a_working_agent(shared, provider):
    llm = f"vendor: openai\nurl: {provider.url}/v1\nmodel: gpt-4o\napi_key_env: PROVIDER_KEY"
    shared.apply({"llms/0-openai.yaml": llm})
    created = shared.admin.post("/agents", json=SPEC_RECORD | {"_public": True}).json()
    assert "'GetNamedUserItemTool' is not available" in created["warnings"][0]["cause"]
    assert (created["systemPrompt"], created["namespaces"]) == ("You know parts.", ["plant"])

    shared.admin.patch(f"/agents/{created['id']}", json={"model": "gpt-4o-mini"}).raise_for_status()
    events = shared.chat(created["id"]).stream(question := provider.script(Answer(["Bolts."])))
    assert events[3].data == {"agentName": "Parts Specialist", "message": "Checking…"}
    assert provider.calls_about(question)[0].body["model"] == "gpt-4o-mini"


def test_records_are_created_and_updated_within_a_namespace(shared):
    url, here = f"{shared.api.url}/aisvc/api/v1/agents", {"nsfilter": "yard"}
    records = [SPEC_RECORD | {"_name": "Yard", "_namespaces": ["{{nsfilter}}"]}] * 2
    assert shared.visitor.post(url, params=here, json=records).status_code == 401
    assert shared.admin.post(url, params=here, json=[*records, {"_name": ""}]).status_code == 400
    first, second = shared.admin.post(url, params=here, json=records).json()["_list"]
    assert first == first | records[0] | {"_namespaces": ["yard"]}
    assert shared.admin.get(url, params=here).json()["_list"] == [first, second]

    for blank in ("", None):
        shared.admin.put(f"{url}/yard", params=here, json={"_invocationMessage": "Again"})
        updated = shared.admin.put(f"{url}/yard", params=here, json={"_invocationMessage": blank})
        assert updated.json() == first | {"_invocationMessage": None}
    assert shared.admin.get(f"{url}/yard", params={"nsfilter": "default"}).status_code == 404
