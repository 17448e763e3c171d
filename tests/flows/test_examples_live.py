"""The clinic and the shop, against the service that comes with them."""

import re

import httpx
import pytest

from cli.project_files import read_project
from tests.support.client import Chat
from tests.support.deployment import Deployment
from tests.support.processes import ROOT, Process
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def service():
    with Process("example-service", "--port=0") as process:
        process.wait_for("running on")
        with httpx.Client(
            base_url=re.search(r"running on (\S+)", process.output)[1], trust_env=False
        ) as http:
            yield http


@pytest.fixture(scope="module")
def site(services, provider, service):
    files = read_project(ROOT / "examples/clinic") | read_project(ROOT / "examples/shop")
    address = str(service.base_url).rstrip("/")
    with Deployment(services, provider) as site:
        yield site.start(
            {name: text.replace("http://127.0.0.1:8900", address) for name, text in files.items()}
        )


def test_the_clinic_books_moves_and_cancels(site, service):
    def booked():
        return [booking["time"] for booking in service.get("/clinic/bookings").json()]

    def reminders():
        return [one["at"][:10] for one in site.admin.get("/scheduled-flows").json()["scheduled"]]

    times = service.get("/clinic/times").json()
    ana, bea = (site.chat("reception", timezone="Europe/Lisbon") for _ in range(2))
    for chat in (ana, bea):
        chat.say("I would like to book an appointment")
        labels = chat.say("Ana Lee, ana@example.com")["messages"][-1]["quickReplies"]
    assert len(labels) == len(times)
    ana.say(labels[0])
    assert "just been taken" in bea.say(labels[0])["reply"]
    assert "released" in ana.say(f"actually {labels[2]}")["reply"]
    assert (booked(), len(first := reminders())) == ([times[2]["id"]], 1)
    ana.say("can I reschedule?")
    ana.say(labels[-1])
    assert (booked(), len(reminders()), reminders() > first) == ([times[-1]["id"]], 1, True)
    ana.say("I cannot make it, please cancel my appointment")
    assert (ana.say("yes")["reply"], booked(), reminders()) == ("It is cancelled.", [], [])


def test_the_shop_refunds_and_tells_its_crm(site, service):
    done, left = (site.chat("returns", flow="returns") for _ in range(2))
    assert done.say("1002")["reply"].startswith("I cannot find order 1002.")
    cards = done.say("1001")["messages"][-1]["cards"]
    assert service.get(cards[0]["image"]).headers["content-type"].startswith("image/svg")
    for reply in ("socks", "too small"):
        done.say(reply)
    assert done.say("yes")["reply"] == "€2.10 is on its way, for 1 item."
    [refund] = service.get("/shop/refunds").json()
    assert (refund["amount"], refund["items"]) == (2.1, [{"id": "socks", "reason": "Wrong size"}])
    left.say("1001")
    left.post("close")
    eventually(lambda: len(service.get("/shop/crm").json()) == 2)
    assert {event["type"] for event in service.get("/shop/crm").json()} == {
        "flow.completed",
        "flow.abandoned",
    }


def test_a_test_chat_sends_nothing_and_lets_an_unchecked_answer_through(site, service):
    order, sent = service.get("/shop/orders/1001").json(), service.get("/shop/refunds").json()
    made = site.admin.post(
        "/sandboxes", json={"flow": "returns", "stubs": {"load": {"returns": order}}}
    )
    chat = Chat(site.admin, made.raise_for_status().json()["id"])
    for reply in ("77", "hat", "broken"):
        chat.say(reply)
    assert chat.say("yes")["reply"].startswith("€24.90 is on its way")
    assert service.get("/shop/refunds").json() == sent


def test_a_loop_is_forked_moved_backtested_and_counted(site, service):
    chat = site.chat("returns", flow="returns")
    for reply in ("1001", "socks and hat", "too small"):
        chat.say(reply)
    fork = Chat(site.admin, site.admin.post(f"{chat.path}/fork", json={"turn": 4}).json()["id"])
    assert fork.say("broken")["reply"] == "Return Socks and Hat, for €27.00?"

    reworded = (
        (ROOT / "examples/shop/flows/reason.yaml").read_text().replace("Why are", "So why are")
    )
    site.apply({"flows/reason.yaml": reworded})
    assert site.admin.post("/flows/reason/move").json()["moved"] == 1
    assert chat.say("hello")["reply"].endswith("So why are you returning the Hat?")
    for reply in ("broken", "yes"):
        chat.say(reply)
    reasons = [item["reason"] for item in service.get("/shop/refunds").json()[-1]["items"]]
    assert reasons == ["Wrong size", "Faulty"]

    def verdicts(source):
        report = site.admin.post("/flows/returns/backtest", json={"source": source}).json()
        return report["diverged"], report["undetermined"]

    source = (ROOT / "examples/shop/flows/returns.yaml").read_text()
    assert verdicts(source) == (0, 0)
    assert verdicts(source.replace("refund > 100", "refund > 20")) == (1, 0)

    def counted():
        return {
            step["node"] for step in site.analytics("funnel/returns")["steps"] if step["reached"]
        }

    eventually(lambda: {"load", "each", "pay"} <= counted())


def test_conversations_with_rules_loops_undos_and_schedules_are_saved_as_tests(site):
    returned = site.chat("returns", flow="returns")
    for reply in ("1002", "1001", "socks and hat", "too small", "broken", "no"):
        returned.say(reply)
    booked = site.chat("reception", flow="book", timezone="Europe/Lisbon")
    labels = booked.say("Ana Lee, ana@example.com")["messages"][-1]["quickReplies"]
    booked.say(labels[0])
    booked.say(f"actually {labels[1]}")
    for chat, example, flow in ((returned, "shop", "returns"), (booked, "clinic", "book")):
        site.admin.post(f"{chat.path}/flow-test", json={"name": "Saved"}).raise_for_status()
        source = (ROOT / f"examples/{example}/flows/{flow}.yaml").read_text()
        [test] = site.admin.post(f"/flows/{flow}/tests/run", json={"source": source}).json()[
            "tests"
        ]
        assert test["failure"] is None
