import { expect, test, vi } from "vitest";
import type { ChannelEvent, Client, Conversation } from "../../src/sdk";
import { answer, lastPiece, piece, snapshot } from "./events";
import { BACK_OFF_MS, pass, serve } from "./server";

function listen(client: Client) {
  const heard = {
    messages: [] as string[],
    links: [] as string[],
    state: null as Conversation | null,
  };
  const leave = client.subscribe("c", ({ type, payload }: ChannelEvent, state) => {
    heard.state = state;
    if (type === "message") heard.messages.push(payload.content);
    if (type === "link") heard.links.push(payload.state);
  });
  return { heard, leave };
}

test("a dropped connection resumes from its last position", async () => {
  const { client, latest } = serve();
  const { heard } = listen(client);
  const first = await latest();
  expect(first.request.headers.has("Last-Event-ID")).toBe(false);
  await first.emit([snapshot(), piece("a", "Hel")], "5");
  await first.drop();
  const second = await latest();
  expect(second.request.headers.get("Last-Event-ID")).toBe("5");
  await second.emit([lastPiece("a", "lo")]);
  expect(heard).toMatchObject({ messages: ["Hello"], links: ["live", "reconnecting", "live"] });
});

test("a new snapshot tells only of messages finished meanwhile", async () => {
  const { client, latest } = serve();
  const { heard } = listen(client);
  const messages = [answer("old", "Old"), answer("seen", "Seen"), answer("missed", "Missed")];
  await (
    await latest()
  ).emit([snapshot({ messages: messages.slice(0, 1) }), lastPiece("seen", "Seen")]);
  await (await latest()).drop();
  await (await latest()).emit([snapshot({ messages })]);
  expect(heard.messages).toEqual(["Seen", "Missed"]);
});

test("subscribers share a connection, which the last to leave closes", async () => {
  const { client, latest, exchanges } = serve();
  const early = listen(client);
  const stream = await latest();
  await stream.emit([snapshot({ title: "Hi" })]);
  const late = listen(client);
  expect(late.heard.state?.title).toBe("Hi");
  early.leave();
  early.leave();
  expect(stream.request.signal.aborted).toBe(false);
  late.leave();
  await pass(BACK_OFF_MS);
  expect(stream.request.signal.aborted).toBe(true);
  expect(exchanges).toHaveLength(1);
});

test.each([429, 500, 503])("HTTP %i is tried again", async (status) => {
  const { client, latest, exchanges } = serve();
  listen(client);
  await (await latest()).json({}, status);
  await pass(BACK_OFF_MS);
  expect(exchanges).toHaveLength(2);
});

async function refused() {
  const server = serve();
  const { heard } = listen(server.client);
  await (await server.latest()).emit([snapshot()], "5");
  await (await server.latest()).drop();
  await (await server.latest()).json({ code: "forbidden" }, 403);
  await pass(BACK_OFF_MS);
  return { ...server, heard };
}

test("a refusal forgets the conversation, and is not tried again", async () => {
  const { heard, exchanges } = await refused();
  expect(heard).toMatchObject({ state: null, links: ["live", "reconnecting", "gone"] });
  expect(exchanges).toHaveLength(2);
});

test("after a refusal, a new subscriber asks for a snapshot", async () => {
  const { client, latest } = await refused();
  listen(client);
  expect((await latest()).request.headers.get("Last-Event-ID")).toBeNull();
});

test("a listener that throws is reported, and disturbs nobody", async () => {
  const { client, latest } = serve();
  const report = vi.fn();
  vi.stubGlobal("reportError", report);
  client.subscribe("c", () => {
    throw new Error("My bug");
  });
  const { heard } = listen(client);
  await (await latest()).emit([snapshot(), lastPiece("a", "Hello")]);
  expect(heard).toMatchObject({ messages: ["Hello"], links: ["live"] });
  expect(report).toHaveBeenCalledWith(new Error("My bug"));
});
