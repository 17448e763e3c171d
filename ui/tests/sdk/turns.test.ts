import { expect, test } from "vitest";
import type { StreamEvent } from "../../src/sdk";
import { asked, complete, lastPiece, piece } from "./events";
import { BACK_OFF_MS, pass, serve } from "./server";

function ask() {
  const server = serve();
  // An answer's text as it is, and any other event as <its type>.
  const told: string[] = [];
  const handle = server.client.streamConversation(
    { _id: "c", _input: { message: "Hi" } },
    ({ type, payload }: StreamEvent) =>
      told.push(type === "agent-message" ? payload.delta : `<${type}>`),
  );
  return { ...server, ...handle, told };
}

test.each([
  ["goes on", ["Hello", " there"], "Hello there"],
  ["is cut differently", ["H", "ello there"], "Hello there"],
  ["differs", ["Hello", " you"], "Hello th<reset>Hello you"],
  ["is shorter", ["Hello"], "Hello th<reset>Hello"],
])("after a drop, only news is told of an answer that %s", async (_, deltas, text) => {
  const { latest, told, done } = ask();
  const first = await latest();
  await first.emit([asked("q", "Hi"), piece("a", "Hello th")]);
  await first.drop();
  const second = await latest();
  const pieces = deltas.map((delta) => piece("a", delta));
  await second.emit([asked("q", "Hi"), ...pieces, lastPiece("a"), complete()]);
  await second.end();
  await done;
  expect(told.join("")).toBe(`<user-message>${text}<complete><close>`);
});

test("a turn sent again has the same id, so that it is answered once", async () => {
  const { latest, exchanges } = ask();
  await (await latest()).drop();
  const [first, second] = await Promise.all(exchanges.map(({ request }) => request.text()));
  expect(first).toMatch(/"id":"[\d-]+"/);
  expect(second).toBe(first);
});

test("a refusal is an error event and a rejection, with no second attempt", async () => {
  const { latest, exchanges, told, done } = ask();
  await (await latest()).json({ code: "too_long", detail: "Shorten it." }, 422);
  await expect(done).rejects.toMatchObject({ code: "too_long", message: "Shorten it." });
  await pass(BACK_OFF_MS);
  expect([told, exchanges.length]).toEqual([["<error>"], 1]);
});

test("it gives up after ten attempts in a row that bring nothing", async () => {
  const { latest, exchanges, done } = ask();
  for (let attempt = 0; attempt < 10; attempt++) await (await latest()).drop();
  await expect(done).rejects.toThrow("was lost");
  expect(exchanges).toHaveLength(10);
});

test("an abort is quiet", async () => {
  const { latest, exchanges, told, done, abort } = ask();
  await (await latest()).emit([piece("a", "Hel")]);
  abort();
  await pass(BACK_OFF_MS);
  await done;
  expect([told, exchanges.length]).toEqual([["Hel"], 1]);
});
