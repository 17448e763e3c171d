"""Approvals, timers, reminders and suspensions."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.client import Chat, shown, types
from tests.support.deployment import Deployment
from tests.support.processes import Up, write_files
from tests.support.receiver import Receiver
from tests.support.waiting import eventually
from turnkeeper.base.workflow_ids import conversation_workflow_id

REVIEW = """
name: Review
slots: {amount: {type: integer}}
start: amount
nodes:
  amount: {type: question, slot: amount, ask: "How much?", next: review}
  review:
    {type: approval, request: "Refund {{ amount }}", say: Asking., holding: Patience.,
     timeout: TIMEOUT, approved: yes, rejected: no, on_timeout: late}
  yes: {type: end, say: Approved.}
  no: {type: end, say: Rejected.}
  late: {type: end, say: Too late.}
"""
PAUSE = """
name: Pause
start: a
nodes:
  a: {type: wait, for: LENGTH, next: b}
  b: {type: end, say: Time.}
"""
PAYMENT = """
name: Payment
slots: {receipt: {type: text}}
start: pay
nodes:
  pay: {type: suspend, expects: [receipt], say: Pay now., next: ship}
  ship: {type: suspend, say: "Paid {{ receipt }}.", next: done}
  done: {type: end, say: Shipped.}
"""
FORGETFUL = """
name: Forgetful
slots: {n: {type: integer}}
start: a
nodes:
  a: {type: question, slot: n, ask: "N?", next: b,
    remind: {after: 2s, say: Hello?, webhook: {url: URL}}}
  b: {type: end, say: Bye.}
"""


@pytest.fixture(scope="module")
def site(services, provider):
    """Closes idle conversations at once, and continues as new after every turn."""
    with Deployment(services, provider) as site:
        site.start().configure(idle_seconds=0.2, turns_per_run=1)
        yield site


def begin(site, flow):
    return site.chat(site.add_agent(flows={"f": flow}), flow="f")


def pending(admin, chat, status="pending"):
    params = {"conversationId": chat.id, "status": status}
    (approval,) = admin.get("/approvals", params=params).json()["approvals"]
    return approval


def decide(admin, approval, decision):
    return admin.post(f"/approvals/{approval['id']}", json={"decision": decision, "by": "Desk 4"})


def test_an_approval_parks_holds_and_is_decided_once(site):
    chat = begin(site, REVIEW.replace("TIMEOUT", "1h"))
    with chat.following() as live:
        parked = chat.say("250", id="m")
        assert (parked["reply"], parked["waiting"]["kind"]) == ("Asking.", "approval")
        assert chat.say("hello?", id="held")["reply"] == "Patience."
        approval = pending(site.admin, chat)
        assert approval["request"] == "Refund 250"
        assert decide(site.visitor, approval, "approve").status_code == 401
        assert site.visitor.get("/approvals").status_code == 401

        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(lambda _: decide(site.admin, approval, "approve"), range(4)))
        assert {(r.status_code, r.json()["by"]) for r in results} == {(200, "Desk 4")}
        assert decide(site.admin, approval, "reject").json()["code"] == "already_settled"
        live.until("resumed")
    assert shown(live.events)[-3:] == chat.answers()[-3:] == ["Asking.", "Patience.", "Approved."]
    assert (
        "closed"
        not in types(live.events)[
            types(live.events).index("waiting") : types(live.events).index("resumed")
        ]
    )
    # What was said between turns is no part of the turn before it.
    assert chat.say("hello?", id="held")["reply"] == "Patience."


def test_opposite_decisions_at_once_have_one_winner(site):
    chat = begin(site, REVIEW.replace("TIMEOUT", "1h"))
    chat.say("1")
    approval = pending(site.admin, chat)
    with ThreadPoolExecutor(2) as pool:
        approve, reject = pool.map(lambda d: decide(site.admin, approval, d), ["approve", "reject"])
    assert sorted([approve.status_code, reject.status_code]) == [200, 409]
    assert chat.answers()[2:] == ["Approved." if approve.is_success else "Rejected."]


def test_an_approval_expires_or_is_cancelled(site):
    late, cancelled = (begin(site, REVIEW.replace("TIMEOUT", t)) for t in ("1s", "1h"))
    for chat in (late, cancelled):
        chat.say("1")
    cancelled.say("cancel")
    eventually(lambda: late.answers()[-1] == "Too late.")
    for chat, status in ((late, "expired"), (cancelled, "cancelled")):
        approval = eventually(
            lambda c=chat, s=status: site.admin.get(
                "/approvals", params={"conversationId": c.id, "status": s}
            ).json()["approvals"]
        )[0]
        assert decide(site.admin, approval, "approve").json()["detail"].endswith(f"{status}.")


def test_a_timer_fires_even_after_the_conversation_was_closed(site):
    chat = begin(site, PAUSE.replace("LENGTH", "3s"))
    assert chat.post("close").json()["outcome"] == "COMPLETED"
    eventually(lambda: chat.answers() == ["Time."])


def test_a_wait_until_a_time_in_the_visitors_zone(site):
    flow = PAUSE.replace("for: LENGTH", """until: "'2030-07-01T09:00'" """)
    chat = site.chat(site.add_agent(flows={"f": flow}), flow="f", timezone="America/Sao_Paulo")
    assert chat.created["waiting"] == {"kind": "timer", "until": "2030-07-01T12:00:00Z"}


def test_resuming_with_data_is_checked_and_can_be_repeated(site):
    chat = begin(site, PAYMENT)

    def resume(**body):
        return site.admin.post(f"{chat.path}/resume", json=body)

    assert chat.post("resume").status_code == 401
    assert "must have receipt" in resume().json()["detail"]
    assert resume(data={"receipt": 5}).json()["code"] == "invalid_slot"
    for _ in range(2):
        assert resume(node="pay", data={"receipt": "R1"}).json()["status"] == "resumed"
    assert resume(node="pay", data={"receipt": "R2"}).status_code == 409
    assert chat.answers() == ["Pay now.", "Paid R1."]
    assert resume().status_code == resume().status_code == 200
    assert chat.answers()[2:] == ["Shipped."]


def test_a_reminder_reaches_the_chat_and_a_webhook_before_the_conversation_closes(site):
    with Receiver() as receiver:
        chat = begin(
            site, FORGETFUL.replace("URL", f"'{receiver.url}'").replace("Hello?", "'Hello?'")
        )
        assert eventually(lambda: chat.view()["outcome"]) == "ABANDONED"
    assert chat.answers() == ["N?", "Hello?", "N?"]
    assert [b'"type": "flow.reminder"' in delivery.body for delivery in receiver.deliveries] == [
        True
    ]
    assert chat.say("4")["reply"] == "Bye."


@pytest.mark.slow
@pytest.mark.usefixtures("services")
def test_an_approval_and_a_wait_survive_killing_everything(tmp_path):
    files = {
        "agents/sales.yaml": "name: Sales\npublic: true\nflows: [review, pause]",
        "flows/review.yaml": REVIEW.replace("TIMEOUT", "1h"),
        "flows/pause.yaml": PAUSE.replace("LENGTH", "5s"),
    }
    project = write_files(tmp_path / "project", files)
    with Up(tmp_path / "data", project) as up:
        review = Chat.begin(up.ready().visitor, flow="review")
        review.say("250")
        pause = Chat.begin(up.visitor, flow="pause")
        up.popen.send_signal(signal.SIGSTOP)
        for process in up.family():
            process.kill()
        up.kill()
    assert pause.created["waiting"]["kind"] == "timer"

    with Up(tmp_path / "data", project) as up:
        review, pause = (Chat(up.ready().visitor, chat.id) for chat in (review, pause))
        eventually(lambda: pause.answers() == ["Time."])
        approval = pending(up.admin, review)
        eventually(lambda: decide(up.admin, approval, "approve").is_success)
        assert review.answers()[-1] == "Approved."


@pytest.mark.slow
def test_what_is_due_happens_though_temporal_has_lost_its_workflow(own):
    reminding = (
        "name: R\nslots: {n: {type: integer}}\nstart: n\nnodes:\n"
        "  n: {type: question, slot: n, ask: Number, remind: {after: 8s}, next: z}\n"
        "  z: {type: end}\n"
    )
    flows = {
        "pause": PAUSE.replace("LENGTH", "8s"),
        "review": REVIEW.replace("TIMEOUT", "8s"),
        "remind": reminding,
    }
    agent = own.start().add_agent(flows=flows)
    chats = [own.chat(agent, flow=flow) for flow in flows]
    chats[1].say("5")
    own.workers.pop().kill()

    async def lose(backend):
        for chat in chats:
            id = conversation_workflow_id(chat.id)
            await backend.temporal.client.get_workflow_handle(id).terminate()

    own.with_backend(lose)
    own.workers.append(own.start_worker())
    for chat, said in zip(chats, ("Time.", "Too late.", "Are you still there?"), strict=True):
        eventually(lambda chat=chat, said=said: said in chat.answers())
