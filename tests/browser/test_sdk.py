"""The SDK in other people's programs: as the served module, and as the npm package."""

import json
import os
import subprocess
from threading import Event

import pytest
from playwright.sync_api import expect

from hatch_build import path_with_node
from tests.flows.test_approvals_and_timers import PAUSE
from tests.support.deployment import basic_project
from tests.support.processes import ADMIN_KEY, ROOT, write_files
from tests.support.provider import Answer, Refuse
from tests.support.waiting import eventually
from tests.support.website import Page

STREAM = """(request) => {
  window.events = [];
  window.handle = client.streamConversation(request, (event) => events.push(event));
}"""
SHOWN = """events.reduce((text, {type, payload}) =>
  type === "reset" ? "" : type === "agent-message" ? text + payload.delta : text, "")"""
OUTSIDE_APP = """
import { createClient } from "@turnkeeper/sdk";
import { useChat } from "@turnkeeper/sdk/react";
import { createRoot } from "react-dom/client";

const client = createClient({ baseUrl: "BASE" });
// @ts-expect-error The types come from the server's own description.
const wrong = () => client.start({ agent: "x" });

function App() {
  const chat = useChat(client, { start: { agentId: "AGENT" } });
  const texts: string[] = chat.conversation?.messages.map(({ content }) => content) ?? [];
  return <button onClick={() => chat.send("Hi")}>Log: {texts.join(" / ")}</button>;
}
createRoot(document.body.appendChild(document.createElement("div"))).render(<App />);
"""


def load(page, deployment, shop, **options):
    shop.pages["/"] = Page("<title>Shop</title>")
    page.goto(shop.url)
    script = (
        "async ([url, options]) => { window.client = (await import(url)).createClient(options) }"
    )
    page.evaluate(script, [f"{deployment.api.url}/sdk.js", options])


def ask(team, message):
    return {"_teamId": team, "_input": {"message": message}}


def types(page):
    return page.evaluate("events.map(({type}) => type)")


def until_shown(page, text):
    eventually(lambda: page.evaluate(SHOWN) == text)


@pytest.fixture
def agent(page, shared, shop):
    id = shared.add_agent(origins=[shop.url], flows={"pause": PAUSE.replace("LENGTH", "1s")})
    load(page, shared, shop)
    return id


def test_conversations_are_created_continued_and_streamed(page, agent, provider):
    first = page.evaluate("r => client.createConversation(r)", ask(agent, "One"))
    assert (first["_status"], first["_output"]) == ("COMPLETED", {"message": "You said: One"})
    page.evaluate(STREAM, {"_id": first["_id"], "_input": {"message": "Two"}})
    page.evaluate("handle.done")
    assert (types(page)[0], *types(page)[-3:]) == ("conversation", "summary", "complete", "close")
    assert page.evaluate(SHOWN) == "You said: Two"

    page.evaluate(STREAM, ask(agent, provider.script(Refuse(401))))
    page.evaluate("handle.done")
    assert types(page)[-2:] == ["error", "close"]
    page.evaluate(STREAM, ask("nobody", "Hello"))
    assert page.evaluate("handle.done.catch(({code}) => code)") == "definition_not_found"
    assert types(page) == ["error"]


def test_abort_only_disconnects_and_stop_ends_the_answer(page, agent, provider):
    go = Event()
    page.evaluate(STREAM, ask(agent, provider.script(Answer(["One", go, " two", Event()]))))
    until_shown(page, "One")
    page.evaluate("handle.abort(); window.id = events[0].payload.id; handle.done")
    go.set()
    last = "client.get(id).then(({messages}) => [messages.at(-1).content, messages.at(-1).status])"
    page.evaluate(
        "void client.subscribe(id, (_, now) => (window.text = now?.messages.at(-1).content))"
    )
    eventually(lambda: page.evaluate("window.text") == "One two")
    page.evaluate("client.stop(id)")
    eventually(lambda: page.evaluate(last) == ["One two", "stopped"])
    assert page.evaluate(SHOWN) == "One"


def test_subscribers_share_a_channel_and_hear_what_is_said_between_turns(page, agent):
    page.evaluate(
        """async (agentId) => {
          const { id } = await client.start({ agentId, flow: "pause" });
          window.heard = [];
          window.leave = [1, 2].map(() => client.subscribe(id, ({ type, payload }) => {
            if (type === "message") heard.push(payload.content);
            if (type === "snapshot") heard.push(...payload.messages.map(({ content }) => content));
          }));
        }""",
        agent,
    )
    eventually(lambda: page.evaluate("heard") == ["Time.", "Time."])
    counts = page.evaluate("leave.map((one) => (one(), client.openChannelCount()))")
    assert counts == [1, 0]


def test_slots_uploads_and_agent_records(page, shared, shop):
    flow = "name: W\nslots: {plan: {type: text, writable: true, given: true}}\nstart: a\n"
    agent = shared.add_agent(origins=[shop.url], flows={"w": f"{flow}nodes: {{a: {{type: end}}}}"})
    load(page, shared, shop, key=ADMIN_KEY)
    slots, file, invocations = page.evaluate(
        """async (agentId) => {
          const { id } = await client.start({ agentId });
          await client.setSlots(id, { plan: "Team" });
          const files = [new File(["A note"], "a b.txt")];
          await client.createConversation({ _id: id, _input: { message: "See", files } });
          const copy = await client.download((await client.get(id)).messages[0].files[0]);
          const record = { _name: "Made", _invocationMessage: "Wait" };
          const { _list: [made] } = await client.createAgents([record]);
          const changed = await client.updateAgent(made._id, { _invocationMessage: "" });
          const invocations = [made._invocationMessage, changed._invocationMessage];
          return [await client.getSlots(id), [copy.name, await copy.text()], invocations];
        }""",
        agent,
    )
    assert (slots, file, invocations) == ({"plan": "Team"}, ["a b.txt", "A note"], ["Wait", None])


@pytest.mark.slow
def test_a_stream_and_a_subscription_outlast_the_api_and_its_events(page, own, provider, shop):
    own.start(basic_project(provider) | {"agents/a.yaml": "name: A\npublic: true\norigins: ['*']"})
    load(page, own, shop)
    go = Event()
    question = provider.script(Answer(["One", go, " two"]))
    page.evaluate(STREAM, {"_input": {"message": question}})
    until_shown(page, "One")
    page.evaluate(
        "window.heard = []; void client.subscribe(events[0].payload.id, (e) => heard.push(e))"
    )
    eventually(lambda: page.evaluate("heard.some(({type}) => type === 'snapshot')"))
    own.api.kill()
    go.set()
    eventually(lambda: own.database.transitions.count_documents({}))
    own.empty_valkey()
    own.start_api(port=own.api.url.rpartition(":")[2])

    page.evaluate("handle.done")
    assert page.evaluate(SHOWN) == "One two"
    assert [types(page).count(type) for type in ("conversation", "complete", "reset")] == [1, 1, 0]
    assert len(provider.calls_about(question)) == 1
    messages = "heard.flatMap(({type, payload}) => type === 'message' ? [payload.content] : [])"
    assert eventually(lambda: page.evaluate(messages)) == ["One two"]


@pytest.mark.slow
def test_the_npm_package_builds_into_a_typed_react_app(page, shared, shop, tmp_path):
    ours = ROOT / "ui/node_modules"
    source = OUTSIDE_APP.replace("BASE", shared.api.url)
    options = {"strict": True, "jsx": "react-jsx", "module": "preserve", "noEmit": True}
    write_files(
        tmp_path,
        {
            "sdk.tgz": shared.visitor.get(f"{shared.api.url}/sdk.tgz").content,
            "package.json": "{}",
            "tsconfig.json": json.dumps({"compilerOptions": options}),
            "app.tsx": source.replace("AGENT", shared.add_agent(origins=[shop.url])),
        },
    )
    versions = json.loads((ROOT / "ui/package.json").read_text())
    pins = versions["dependencies"] | versions["devDependencies"]
    react = [f"{n}@{pins[n]}" for n in ("react", "react-dom", "@types/react", "@types/react-dom")]
    for command in (
        ["npm", "install", "--prefer-offline", "--no-audit", "./sdk.tgz", *react],
        [ours / ".bin/tsc"],
        [ours / ".bin/rolldown", "app.tsx", "--platform=browser", "--file=app.js"],
    ):
        env = {**os.environ, "PATH": path_with_node()}
        result = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr

    shop.pages["/"] = Page('<body><script type="module" src="app.js"></script>')
    script = (("Content-Type", "text/javascript"),)
    shop.pages["/app.js"] = Page((tmp_path / "app.js").read_bytes(), headers=script)
    page.goto(shop.url)
    page.get_by_role("button").click()
    expect(page.get_by_role("button")).to_have_text("Log: Hi / You said: Hi")
