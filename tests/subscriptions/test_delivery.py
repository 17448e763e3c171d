"""Events on their way to a receiver, with real services."""

import json
import uuid
from datetime import UTC, datetime, timedelta
from threading import Event

import pytest
from standardwebhooks import Webhook

from tests.support.deployment import WEBHOOK_SECRET, Deployment
from tests.support.provider import Answer, Use
from tests.support.receiver import Receiver
from tests.support.waiting import eventually
from turnkeeper.base.deliveries import Delivery
from turnkeeper.base.problems import ProjectError
from turnkeeper.projects.loader import load_project
from turnkeeper.projects.subscriptions import Subscription
from turnkeeper.subscriptions.courier import MOST_AT_ONCE_FOR_ONE, pause_after
from turnkeeper.subscriptions.outbox import Outgoing

FLOW = """
name: Order
slots: {pii_email: {type: email}, seats: {type: integer}}
start: email
nodes:
  email: {type: question, slot: pii_email, ask: Your email, next: seats}
  seats: {type: question, slot: seats, ask: How many seats, next: done}
  done: {type: end, say: Thanks.}
"""
EVENTS = ["flow.started", "flow.completed", "flow.abandoned", "conversation.closed"]
EMAIL = "ana@example.com"


@pytest.fixture(scope="module")
def site(services, provider):
    with Deployment(services, provider, CRM_TOKEN="Bearer letmein", CRM_SECRET="other") as site:
        yield site.start()


class Funnel:
    """An agent and a flow that no other test has."""

    def __init__(self, site, **agent):
        self.site, self.id = site, f"f{uuid.uuid4().hex[:8]}"
        self.agent = site.add_agent(flows={self.id: FLOW}, **agent)

    def subscribe(self, receiver, suffix="", **fields):
        fields = {"url": receiver.url, "events": EVENTS, "flows": [self.id]} | fields
        self.site.apply({f"subscriptions/{self.id}{suffix}.yaml": json.dumps(fields)})
        return self

    def chat(self, *replies):
        chat = self.site.chat(self.agent, flow=self.id)
        chat.settled()
        for reply in replies:
            chat.say(reply)
        return chat


def bodies(receiver, count):
    eventually(lambda: len(receiver.deliveries) >= count, 60)
    return [json.loads(delivery.body) for delivery in receiver.deliveries]


def types(receiver, count):
    return [body["type"] for body in bodies(receiver, count)]


def queued(site, chat):
    return site.database.outbox.count_documents({"conversation": chat.id})


def wait_until_all_is_sent(site, chat):
    marked = {"conversation": chat.id, "untold.0": {"$exists": True}}
    transitions = site.database.transitions
    eventually(lambda: not (transitions.count_documents(marked) or queued(site, chat)), 60)


def repairs_of(client, funnel):
    listed = client.get("/repairs").raise_for_status().json()["repairs"]
    return [item for item in listed if funnel.id in item["subject"]]


def test_events_are_signed_and_retried_in_order_under_one_id(site):
    with Receiver(503, 429, 200, headers={"Retry-After": "1"}) as receiver:
        chat = Funnel(site).subscribe(receiver).chat(EMAIL, "12")
        chat.post("close")
        wait_until_all_is_sent(site, chat)
    told = [Webhook(WEBHOOK_SECRET).verify(one.body, one.headers) for one in receiver.deliveries]
    assert [body["type"] for body in told] == [
        *["flow.started"] * 3,
        *("flow.completed", "conversation.closed"),
    ]
    ids = [one.headers["webhook-id"] for one in receiver.deliveries]
    assert ids == [body["id"] for body in told]
    assert (len(set(ids[:3])), len(set(ids))) == (1, 3)
    assert receiver.deliveries[1].at - receiver.deliveries[0].at > 0.95
    assert (told[3]["conversationId"], told[3]["data"]) == (chat.id, {"seats": 12})
    histories = site.with_backend(lambda backend: payloads_of_deliveries(backend, chat))
    assert chat.id in histories
    assert "seats" not in histories


async def payloads_of_deliveries(backend, chat):
    client, payloads = backend.temporal.client, []
    async for run in client.list_workflows(f"WorkflowId STARTS_WITH 'delivery-{chat.id}'"):
        async for event in client.get_workflow_handle(run.id).fetch_history_events():
            payloads += event.activity_task_scheduled_event_attributes.input.payloads
            payloads += event.activity_task_completed_event_attributes.result.payloads
    return str(await client.data_converter.decode(payloads))


def test_a_connection_adds_its_credentials(site):
    with Receiver() as receiver:
        connection = f"url: {receiver.url}\nheaders_env: {{Authorization: CRM_TOKEN}}"
        site.apply({"connections/crm.yaml": connection})
        through = {"url": None, "connection": "crm", "path": "/events", "secret_env": "CRM_SECRET"}
        funnel = Funnel(site).subscribe(
            receiver, events=["flow.abandoned"], personal_slots=["pii_email"], **through
        )
        funnel.chat(EMAIL).post("close")
        bodies(receiver, 1)
    (sent,) = receiver.deliveries
    assert (sent.path, sent.headers["authorization"]) == ("/hook/events", "Bearer letmein")
    body = Webhook(b"other").verify(sent.body, sent.headers)
    assert (body["data"], body["stoppedAt"]["slot"]) == ({"pii_email": EMAIL}, "seats")


def test_nothing_is_sent_from_before_it_was_published_or_from_a_sandbox(site):
    with Receiver() as receiver:
        funnel = Funnel(site)
        chat = funnel.chat(EMAIL)
        marks = {"conversation": chat.id, "untold": {"$exists": True}}
        assert site.database.transitions.count_documents(marks) == 0
        funnel.subscribe(receiver)
        fork = (
            site.admin.post(f"{chat.path}/fork", json={"turn": 2}).raise_for_status().json()["id"]
        )
        site.admin.post(f"/conversations/{fork}/messages", json={"text": "3"}).raise_for_status()
        assert site.database.transitions.count_documents(marks | {"conversation": fork}) == 0
        chat.say("12")
        wait_until_all_is_sent(site, chat)
    assert [(b["type"], b["conversationId"]) for b in bodies(receiver, 1)] == [
        ("flow.completed", chat.id)
    ]


def test_what_fails_for_good_goes_to_repair_and_later_events_go_on(site):
    with Receiver(500) as receiver:
        funnel = Funnel(site).subscribe(receiver, retry_for="1s", personal_slots=["pii_email"])
        chat = funnel.chat(EMAIL, "12")
        eventually(lambda: len(repairs_of(site.admin, funnel)) == 2, 60)
        first_id = next(b["id"] for b in bodies(receiver, 1) if b["type"] == "flow.completed")
        operator = site.client_for("operator")
        completed, started = repairs_of(operator, funnel)
        assert completed["cause"] == "the event was not delivered: its receiver answered HTTP 500"
        assert [secret for secret in (EMAIL, chat.id) if secret in json.dumps(completed)] == []

        def act(item, action):
            return operator.post(f"/repairs/{item['id']}", json={"action": action}).json()["ok"]

        assert act(completed, "retry") is False
        receiver.script[:], receiver.deliveries[:] = [200], []
        chat.post("close")
        assert types(receiver, 1) == ["conversation.closed"]
        # It has since been denied the address.
        funnel.subscribe(receiver)
        assert (act(completed, "retry"), act(started, "resolve")) == (True, True)
        _, again = bodies(receiver, 2)
    assert (again["id"], again["data"]) == (first_id, {"seats": 12})
    assert (repairs_of(operator, funnel), queued(site, chat)) == ([], 0)


@pytest.mark.slow
def test_a_receiver_that_hangs_holds_up_no_turn_and_no_other_subscription(site):
    with Receiver(hanging := Event()) as slow, Receiver() as quick:
        funnel = Funnel(site).subscribe(slow, timeout="60s").subscribe(quick, "-quick")
        chats = [funnel.chat() for _ in range(MOST_AT_ONCE_FOR_ONE + 2)]
        bodies(slow, MOST_AT_ONCE_FOR_ONE)
        for reply in (EMAIL, "12"):
            chats[0].say(reply)
        assert "flow.completed" in types(quick, len(chats) + 1)
        assert types(slow, 0) == ["flow.started"] * MOST_AT_ONCE_FOR_ONE
        hanging.set()
        assert len(bodies(slow, len(chats) + 1)) == len(chats) + 1


def test_a_tool_call_that_needs_approval_is_an_event(site, provider):
    with Receiver() as receiver:
        subscription = {"url": receiver.url, "events": ["approval.requested", "approval.decided"]}
        site.admin.put("/subscriptions/approvals", json=subscription).raise_for_status()
        chat = site.chat(site.add_agent(tools=["datetime"], needs_approval=["datetime"]))
        chat.say(provider.script(Answer([Use("get_current_time")]), Answer(["No."])))
        (asked,) = bodies(receiver, 1)
        decision = {"decision": "reject"}
        site.admin.post(f"/approvals/{asked['data']['id']}", json=decision).raise_for_status()
        _, decided = bodies(receiver, 2)
        site.admin.delete("/subscriptions/approvals").raise_for_status()
    assert (asked["flow"], asked["data"]["tool"]) == (None, "get_current_time")
    assert (decided["data"]["id"], decided["data"]["status"]) == (asked["data"]["id"], "rejected")


@pytest.mark.slow
def test_pending_events_are_erased_with_their_conversation(site):
    with Receiver(503, headers={"Retry-After": "3600"}) as receiver:
        chat = Funnel(site).subscribe(receiver).chat(EMAIL, "12")
        eventually(lambda: queued(site, chat) == 2, 60)
        site.admin.delete(chat.path, params={"wait": "true"}).raise_for_status()
    assert queued(site, chat) == 0


def test_removing_a_subscription_drops_what_it_had_yet_to_get(site):
    with Receiver(503) as receiver:
        funnel = Funnel(site).subscribe(receiver)
        chat = funnel.chat()
        bodies(receiver, 1)
        site.admin.delete(f"/subscriptions/{funnel.id}").raise_for_status()
        wait_until_all_is_sent(site, chat)
    assert repairs_of(site.admin, funnel) == []


def test_an_ephemeral_conversation_gets_its_closing_events_out(site):
    with Receiver(503) as receiver:
        funnel = Funnel(site, ephemeral=True).subscribe(receiver, personal_slots=["pii_email"])
        chat = funnel.chat(EMAIL)
        chat.post("close")
        eventually(lambda: not site.database.transitions.count_documents({"conversation": chat.id}))
        receiver.script[:] = [200]
        wait_until_all_is_sent(site, chat)
    *_, started, left, closed = bodies(receiver, 3)
    assert [started["type"], closed["type"]] == ["flow.started", "conversation.closed"]
    assert (left["type"], left["data"]) == ("flow.abandoned", {"pii_email": EMAIL})


def test_an_admin_can_erase_what_an_ephemeral_conversation_left_to_send(site):
    with Receiver(503, headers={"Retry-After": "3600"}) as receiver:
        chat = Funnel(site, ephemeral=True).subscribe(receiver).chat()
        chat.post("close")
        eventually(lambda: not site.database.transitions.count_documents({"conversation": chat.id}))
        assert queued(site, chat) == 3
        site.admin.delete(chat.path).raise_for_status()
    assert queued(site, chat) == 0


def test_only_an_admin_changes_a_subscription(site):
    designer, fields = site.client_for("designer"), {"urlEnv": "CRM", "events": ["flow.failed"]}
    files = {"subscriptions/own.yaml": "url_env: CRM\nevents: [flow.failed]\n"}
    site.apply(files)
    refused = (
        designer.post("/subscriptions", json=fields | {"id": "new"}),
        designer.put("/subscriptions/own", json=fields),
        designer.patch("/subscriptions/own", json={"personalSlots": ["pii_email"]}),
        designer.delete("/subscriptions/own"),
        designer.post("/project", json={"files": files}),
    )
    assert {response.status_code for response in refused} == {403}
    assert files.items() <= site.admin.get("/project").json()["files"].items()


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "needs one of url, url_env and connection"),
        ({"url_env": "A", "path": "/x"}, "has a path but no connection"),
        ({"url_env": "A", "timeout": "2m"}, "timeout"),
        ({"url_env": "A", "retry_for": "8d"}, "retry_for"),
        ({"connection": "crm"}, "There is no connections/crm.yaml"),
        ({"connection": "crm", "path": "x"}, "must begin with one '/'"),
        ({"url_env": "A", "flows": ["gone"]}, "There is no flows/gone.yaml"),
        ({"url_env": "A", "events": ["flow.complete"]}, "Did you mean .flow.completed"),
    ],
)
def test_check_refuses_a_subscription_that_cannot_work(fields, cause):
    with pytest.raises(ProjectError, match=cause):
        load_project({"subscriptions/crm.yaml": json.dumps({"events": EVENTS} | fields)})


def test_check_warns_of_a_personal_slot_that_no_flow_has():
    text = json.dumps({"url_env": "A", "events": EVENTS, "personal_slots": ["pii_mail"]})
    (warning,) = load_project({"subscriptions/crm.yaml": text, "flows/f.yaml": FLOW}).warnings
    assert "pii_email" in warning.remedy


@pytest.mark.parametrize(
    ("failures", "hours", "failed", "least", "most"),
    [
        (0, 0, Delivery("down", True), 0.375, 0.5),
        (5000, 1, Delivery("down", True), 450, 600),
        (0, 0, Delivery("busy", True, 7200), 7200, 7200),
        (30, 5.99, Delivery("down", True), 35, 37),
        (0, 5, Delivery("busy", True, 7200), None, None),
        (30, 6, Delivery("down", True), None, None),
        (0, 0, Delivery("refused"), None, None),
    ],
)
def test_pauses_grow_and_end_after_six_hours(failures, hours, failed, least, most):
    now, subscription = datetime.now(UTC), Subscription(url_env="A", events=EVENTS)
    outgoing = Outgoing.model_construct(failures=failures, queued_at=now - timedelta(hours=hours))
    pause = pause_after(subscription, outgoing, failed, now)
    assert pause is None if least is None else least <= pause <= most


@pytest.mark.slow
@pytest.mark.parametrize("loses_workflows", [False, True])
def test_events_outlast_a_killed_worker_and_lost_workflows(own, loses_workflows):
    async def terminate_all(backend):
        client = backend.temporal.client
        for id in (f"conversation-{chat.id}", f"delivery-{chat.id}-{funnel.id}"):
            await client.get_workflow_handle(id).terminate()

    (worker,) = own.start().workers
    with Receiver(hanging := Event(), 200) as receiver:
        funnel = Funnel(own).subscribe(receiver, timeout="60s")
        chat = funnel.chat(EMAIL)
        bodies(receiver, 1)
        # One event is in flight, and the next is only a mark on its transition.
        chat.say("12")
        worker.kill()
        hanging.set()
        if loses_workflows:
            own.with_backend(terminate_all)
        own.start_worker()
        wait_until_all_is_sent(own, chat)
    assert types(receiver, 3) == ["flow.started", "flow.started", "flow.completed"]
    assert receiver.deliveries[0].body == receiver.deliveries[1].body
