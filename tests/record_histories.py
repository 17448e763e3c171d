"""Record what the workflow does today, for `test_replay.py` to hold every later version to.

    python -m tests.record_histories NAME [SCENARIO...]

`other_workflows` names all but conversations. With no scenario, everything is recorded.

Recordings stand for conversations in flight in users' installations: add to them, and never
replace one.
"""

import asyncio
import json
import socket
import sys
import tempfile
from pathlib import Path
from threading import Event

from tests.flows import test_undo_and_schedules_live as bookings
from tests.support.bridge import TOKEN, Bridge
from tests.support.client import Chat
from tests.support.deployment import COUNTING, Deployment
from tests.support.processes import Up
from tests.support.provider import Answer, Provider, Refuse, Use
from tests.support.receiver import Receiver
from tests.support.waiting import eventually
from turnkeeper.analytics.activity_types import ENRICHMENT_WORKFLOW

FOLDER = Path(__file__).parent / "histories"


def chat_retry_failure_compact(site):
    chat, script = site.chat(), site.provider.script
    chat.say("hello")
    chat.say(script(Refuse(429), Answer(["Now."])))
    chat.stream(script(Refuse(401)))
    chat.post("compact")
    return chat


def stops(site):
    chat, script = site.chat(), site.provider.script
    with chat.streaming(script(Answer(["Half", Event()]))) as live:
        live.until_shown("Half")
        chat.send("queued")
        chat.post("stop", turn=2)
        chat.post("stop", turn=1)
    with chat.streaming(script(Refuse(429, headers={"Retry-After": "50"}))) as live:
        live.until("reset")
        chat.post("stop", turn=3)
    return chat


def flow_across_runs(site):
    site.configure(turns_per_run=3, idle_seconds=1)
    chat = site.chat(flow="demo")
    for reply in ("what?", "ana@example.com", "60"):
        chat.say(reply)
    site.wait_for_workflow_to_end(chat)
    chat.say("Team")
    return chat


def flow_left_waiting(site):
    chat = site.chat()
    chat.say("hello")
    chat.post("flows", flow="demo")
    chat.say("ana@example.com")
    chat.say("2")
    chat.post("flows", flow="demo")
    return chat


CALLS_AND_WAITS = """
name: Everything
slots: {seats: {type: integer}, sure: {type: boolean}, note: {type: text}}
start: seats
nodes:
  seats: {type: question, slot: seats, instruction: Ask for seats., remind: {after: 1s}, next: sure}
  sure: {type: question, slot: sure, ask: "{{ seats }}?", next: call}
  call: {type: webhook, url_env: NOT_SET, next: review, on_error: review}
  review: {type: approval, request: Review, approved: pause, rejected: pause}
  pause: {type: wait, for: 1s, next: hold}
  hold: {type: suspend, expects: [note], next: sub}
  sub: {type: flow, flow: demo, next: done}
  done: {type: end}
"""


def calls_and_waits(site):
    chat = site.chat(site.add_agent(flows={"all": CALLS_AND_WAITS}), flow="all")
    eventually(lambda: len(chat.view()["messages"]) > 1)
    for reply in ("What is a seat?", "2", "actually 3", "yes", "hello?"):
        chat.say(reply)
    (approval,) = site.admin.get("/approvals").json()["approvals"]
    site.admin.post(f"/approvals/{approval['id']}", json={"decision": "approve"})
    eventually(lambda: (chat.view()["waiting"] or {}).get("kind") == "suspension")
    site.admin.post(f"{chat.path}/resume", json={"data": {"note": "Go."}}).raise_for_status()
    site.admin.patch(f"{chat.path}/slots", json={"slots": {"email": "a@example.com"}})
    chat.say("cancel")
    return chat


def tools_approvals_and_teams(site):
    agent = site.add_agent(tools=["datetime", "weather"], needs_approval=["weather"])
    site.apply({"teams/pair.yaml": f"name: Pair\npublic: true\nagents: [{agent}, sales]"})
    chat, script = site.chat(None, teamId="pair"), site.provider.script
    # Without a location it is refused before any request is made.
    clock, guarded = Use("get_current_time"), Use("get_weather")
    chat.say(script(Answer([clock, clock]), Answer(["Noon."])))
    chat.say(script(Answer([clock, guarded])))
    chat.say("hello?")
    (approval,) = site.admin.get("/approvals").json()["approvals"]
    site.admin.post(f"/approvals/{approval['id']}", json={"decision": "approve"})
    chat.say(script(Answer([guarded])))
    chat.say("cancel")
    with chat.streaming(script(Answer([clock]), Answer(["Half", Event()]))) as live:
        live.until_shown("Half")
        chat.post("stop")
    return chat


def automatic_summary(site):
    site.configure(context_messages=4)
    chat = site.chat()
    for number in range(3):
        chat.say(str(number))
    return chat


def person_and_move(site):
    flow = (
        "name: P\nslots: {n: {type: integer}}\nstart: n\nnodes:\n"
        "  n: {type: question, slot: n, ask: Number, next: person}\n"
        "  person: {type: handoff, next: done}\n  done: {type: end}\n"
    )
    chat = site.chat(site.add_agent(flows={"person": flow}), flow="person")
    site.apply({"flows/person.yaml": flow.replace("Number", "Which")})
    site.admin.post("/flows/person/move").raise_for_status()
    chat.say("1")
    for route, body in (("takeover", {}), ("replies", {"text": "Hello"})):
        site.admin.post(f"{chat.path}/{route}", json=body).raise_for_status()
    chat.say("Hi")
    site.admin.post(f"{chat.path}/handback").raise_for_status()
    return chat


def guesses_and_second_thoughts(site):
    chat = site.chat(flow="demo")
    question = chat.view()["messages"][-1]["id"]
    for reply in ("talk to a person", "continue", "ana@example.com", "probably 12"):
        chat.say(reply)
    chat.say("yes", replyTo=question)
    for reply in ("yes", "oh wait, make that 80 seats", "Team"):
        chat.say(reply)
    return chat


def stopped_call_and_failed_turn(site):
    with Receiver(silent := Event()) as receiver:
        flow = (
            "name: H\nstart: hook\nnodes:\n"
            f"  hook: {{type: webhook, url: '{receiver.url}', timeout: 60s, next: done}}\n"
            "  done: {type: end}\n"
        )
        chat = site.chat(site.add_agent(flows={"hook": flow}))
        chat.post("flows?wait=false", flow="hook")
        eventually(lambda: receiver.deliveries)
        chat.post("stop")
        chat.settled()
        silent.set()
        chat.say("go on")
    site.database.command("collMod", "messages", validator={"content": {"$ne": "Refused."}})
    chat.post("messages", text=site.provider.script(Answer(["Refused."])))
    return chat


def heavy_state(site):
    flow = (
        "name: W\nslots: {more: {type: boolean}, kept: {type: json, given: true}}\nstart: ask\n"
        "nodes:\n  ask: {type: question, slot: more, ask: More, next: copy}\n"
        "  copy: {type: set, slot: kept, value: kept, next: again}\n"
        "  again: {type: condition, when: more, then: ask, else: done}\n  done: {type: end}\n"
    )
    agent, slots = site.add_agent(flows={"heavy": flow}), {"kept": {"text": "x" * 15_000}}
    chat = Chat.begin(site.admin, agent, flow="heavy", slots=slots)
    for _ in range(16):
        chat.say("yes")
    return chat


def many_steps(site):
    chat = site.chat(site.add_agent(flows={"counting": COUNTING}), flow="counting")
    for _ in range(51):
        chat.say("1")
    return chat


def heavy_calls(site):
    """Its run ends between two calls of one turn."""
    slots = {f"kept{n}": {"text": "x" * 15_000} for n in range(4)}
    call = {"type": "tool", "tool": "get_current_time"}
    flow = {
        "name": "Calls",
        "slots": {name: {"type": "json", "given": True} for name in slots},
        "start": "n0",
        "nodes": {f"n{n}": call | {"next": f"n{n + 1}"} for n in range(18)},
    }
    flow["nodes"]["n18"] = {"type": "end", "say": "Done."}
    agent = site.add_agent(flows={"calls": json.dumps(flow)})
    return Chat.begin(site.admin, agent, flow="calls", slots=slots)


def undo_and_schedules(site):
    with Receiver() as booked, Receiver() as freed:
        chat = site.chat(site.add_agent(flows=bookings.flows((booked, freed), "2s")), flow="book")
        for reply in ("2", "actually 3"):
            chat.say(reply)
        eventually(lambda: any(answer.startswith("3 seats") for answer in chat.answers()))
        chat.post("flows", flow="pause")
        chat.post("close")
    return chat


def queued_answers(site):
    site.workers.pop().kill()
    chat = site.chat()
    chat.post("flows?wait=false", flow="demo")
    for reply in ("ana@example.com", "60"):
        chat.send(reply)
    site.workers.append(site.start_worker())
    chat.settled()
    chat.say("Team")
    return chat


def refused_typed_step(site):
    chat = site.chat(flow="demo")
    refusal = {"content": {"$ne": "How many seats?"}}
    site.database.command("collMod", "messages", validator=refusal)
    chat.post("messages", text="ana@example.com")
    site.database.command("collMod", "messages", validator={})
    return chat


SCENARIOS = [
    queued_answers,
    refused_typed_step,
    undo_and_schedules,
    heavy_state,
    many_steps,
    heavy_calls,
    stopped_call_and_failed_turn,
    guesses_and_second_thoughts,
    person_and_move,
    chat_retry_failure_compact,
    stops,
    flow_across_runs,
    flow_left_waiting,
    calls_and_waits,
    tools_approvals_and_teams,
    automatic_summary,
]


def record(site, scenario, folder):
    site.configure()
    chat = scenario(site)
    chat.settled()
    if scenario is not flow_left_waiting:
        chat.post("close")
        site.wait_for_workflow_to_end(chat)
    for number, history in enumerate(site.histories(chat), start=1):
        whole = site.with_backend(lambda backend, one=history: backend.histories.whole(one))
        save(whole, folder / f"{scenario.__name__}-{number}.json")


def deliver_an_event(site):
    """On the second attempt."""
    with Receiver(503, 200) as receiver:
        subscription = f"url: {receiver.url}\nevents: [flow.started]"
        site.apply({"subscriptions/crm.yaml": subscription})
        site.chat(flow="demo")
        eventually(lambda: len(receiver.deliveries) == 2)
        eventually(lambda: not site.database.outbox.count_documents({}))


def write_on_a_channel(site):
    """Its answer is sent on the second attempt."""
    with Bridge(site, "sales", 503, 200) as bridge:
        bridge.phone().write("Hello")
        eventually(lambda: site.database.channel_outbox.count_documents({"state": "sent"}))


def record_other_workflows(site, folder):
    """The longest history of each."""
    deliver_an_event(site)
    write_on_a_channel(site)
    site.apply({"sites/help.yaml": "name: Help", "settings.yaml": "retention: {days: 0.00001}"})
    site.index("help", documents=[{"id": "refunds", "text": "Refunds take five days."}])
    site.search("help", "refunds")
    for route in ("/enrichment", "/retention", "/llm-instances/main/test"):
        site.admin.post(route).raise_for_status()
    last = site.chat()
    last.say("Forget this.")
    site.admin.delete(last.path, params={"wait": "true"}).raise_for_status()

    async def fetch(backend):
        client = backend.temporal.client
        await client.get_schedule_handle(
            f"{backend.temporal.task_queue}-{ENRICHMENT_WORKFLOW}"
        ).trigger()
        await asyncio.sleep(5)
        return [
            (
                run.workflow_type,
                await client.get_workflow_handle(run.id, run_id=run.run_id).fetch_history(),
            )
            async for run in client.list_workflows()
            if not run.id.startswith("conversation-")
        ]

    for name, history in sorted(site.with_backend(fetch), key=lambda run: len(run[1].events)):
        save(history, folder / f"{name}.json")


def save(history, file):
    compact = json.dumps(history.to_json_dict(), separators=(",", ":"))
    file.write_text(compact.replace(f"@{socket.gethostname()}", "@host") + "\n")


if __name__ == "__main__":
    folder = FOLDER / sys.argv[1]
    folder.mkdir(parents=True)
    with (
        tempfile.TemporaryDirectory() as data,
        Provider() as provider,
        Up(Path(data), "--no-worker") as up,
        Deployment(up.ready().record["connections"], provider, BRIDGE_TOKEN=TOKEN) as site,
    ):
        site.start()
        named = sys.argv[2:]
        for scenario in (s for s in SCENARIOS if s.__name__ in named or not named):
            record(site, scenario, folder)
        if "other_workflows" in named or not named:
            record_other_workflows(site, folder)
