"""Flows and slots over HTTP."""

from httpx_sse import connect_sse

from tests.support.client import Listener
from tests.support.deployment import DEMO_FLOW

SIGNUP = """
name: Signup
slots:
  pii_email: {type: email, writable: true}
  seats: {type: integer}
  score: {type: integer, private: true}
start: email
nodes:
  email: {type: question, slot: pii_email, ask: "Email?", next: seats}
  seats: {type: question, slot: seats, ask: "Seats?", next: done}
  done: {type: end}
"""


def test_a_flow_from_draft_to_rollback_and_removal(shared):
    admin, path = shared.admin, "/flows/edited"

    def versions():
        return [
            (v["version"], v["published"], v["draft"])
            for v in admin.get(f"{path}/versions").json()["versions"]
        ]

    assert admin.put(path, json={"source": DEMO_FLOW}).json()["publishedVersion"] is None
    assert admin.post(f"{path}/publish").json()["publishedVersion"] == 1
    agent = {"agents/editor.yaml": "name: E\npublic: true\nflows: [edited]"}
    shared.apply(agent)

    definition = admin.get(path).json()["definition"]
    definition["nodes"]["email"]["ask"] = "Address?"
    assert admin.put(path, json={"definition": definition}).json()["draftVersion"] == 2
    assert shared.chat("editor", flow="edited").answers() == ["What is your work email?"]
    assert versions() == [(2, False, True), (1, True, False)]
    admin.post(f"{path}/publish")
    assert shared.chat("editor", flow="edited").answers() == ["Address?"]

    assert admin.post(f"{path}/rollback", json={"version": 1}).json()["source"] == DEMO_FLOW
    assert versions()[0] == (3, True, False)
    assert admin.post(f"{path}/rollback", json={"version": 9}).status_code == 404
    assert admin.get(f"{path}/mermaid").text.startswith("flowchart TD")

    broken = admin.put(path, json={"source": DEMO_FLOW.replace("next: seats", "next: sets")})
    assert broken.json()["problems"][0]["remedy"] == "Did you mean 'seats'?"
    admin.put(path, json={"definition": definition})
    assert admin.delete(f"{path}/draft").status_code == 204
    assert admin.get(path).json()["draftVersion"] is None

    assert "agents/editor" in admin.delete(path).json()["detail"]
    shared.apply({"agents/editor.yaml": "name: E"})
    assert admin.delete(path).status_code == 204
    assert "edited" not in [flow["id"] for flow in admin.get("/flows").json()["flows"]]


def test_slots_are_read_written_streamed_and_audited_within_rights(shared):
    chat = shared.chat(shared.add_agent(flows={"signup": SIGNUP}), flow="signup")
    url = f"{chat.path}/slots"

    def write(client, **slots):
        return client.patch(url, json={"slots": slots})

    with connect_sse(
        shared.visitor, "GET", f"{url}/events", headers={"Connection": "close"}
    ) as source:
        live = Listener(source)
        assert write(shared.visitor, seats=3).status_code == 403
        assert write(shared.visitor, pii_email="nope").json()["code"] == "invalid_slot"
        assert write(shared.admin, score=7).json() == {"slots": {"score": 7}}
        assert write(shared.visitor, pii_email="a@example.com").json() == {
            "slots": {"pii_email": "a@example.com"}
        }
        live.until("slots", 2)
        assert chat.answers() == ["Email?", "Seats?"]
        chat.say("3")
        live.until("slots", 3)
        live.hang_up()
    assert [sorted(event.data["slots"]) for event in live.events] == [
        [],
        ["pii_email"],
        ["pii_email", "seats"],
    ]
    assert "score" not in shared.visitor.get(url).text

    audit = shared.admin.get(f"{chat.path}/audit").json()
    assert [(w["slot"], w["old"], w["new"], w["origin"], w["turn"]) for w in audit["writes"]] == [
        ("score", None, 7, "endpoint", None),
        ("pii_email", None, "[masked]", "endpoint", None),
        ("seats", None, 3, "node", 2),
    ]
    assert [visit["flow"]["node"] for visit in audit["visits"]] == ["email", "seats", "done"]
    assert "a@example.com" in shared.admin.get(f"{chat.path}/audit?unmask=true").text
