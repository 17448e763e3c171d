import { expect, test } from "vitest";
import type { ServerEvent } from "../../src/sdk";
import { apply } from "../../src/sdk/conversation";
import { asked, complete, conversation, lastPiece, piece } from "./events";

const after = (...events: ServerEvent[]) => events.reduce(apply, conversation());
const texts = (...events: ServerEvent[]) => after(...events).messages.map(({ content }) => content);
const event = (type: string, payload: object) => ({ type, payload }) as ServerEvent;

test("pieces grow into one message, which the last piece finishes", () => {
  const pieces = [piece("a", "Hel"), piece("a", "lo")];
  expect(after(...pieces).messages).toMatchObject([{ content: "Hello", status: "streaming" }]);
  expect(after(...pieces, lastPiece("a", "!")).messages).toMatchObject([
    { content: "Hello!", status: "complete" },
  ]);
});

test("two agents writing at once do not mix", () => {
  const mixed = [piece("a", "A1"), piece("b", "B1"), piece("a", "A2"), piece("b", "B2")];
  expect(texts(...mixed)).toEqual(["A1A2", "B1B2"]);
});

test("two agents writing at once keep their places", () => {
  expect(texts(piece("a", "A1"), piece("b", "B1"), piece("a", "A2"))).toEqual(["A1A2", "B1"]);
});

test("an answer stays above a question sent while it is written", () => {
  const events = [asked("q1", "One"), asked("q2", "Two", 2), piece("a", "Answer")];
  expect(texts(...events)).toEqual(["One", "Answer", "Two"]);
});

test("a reset withdraws the text, so that a new attempt starts clean", () => {
  expect(texts(piece("a", "Wrong"), event("reset", { id: "a" }), piece("a", "Right"))).toEqual([
    "Right",
  ]);
});

test("a message told twice is there once", () => {
  expect(texts(asked("q", "Hi"), asked("q", "Hi"))).toEqual(["Hi"]);
});

test("the first message gives a short title, until a real one comes", () => {
  expect(after(asked("q", ` ${"x".repeat(200)}`)).title).toBe("x".repeat(80));
  expect(after(event("title", { title: "Real" }), asked("q", "Hi")).title).toBe("Real");
});

test("a tool's result takes the place of its call", () => {
  const call = { callId: "t", turn: 1, step: 1 };
  const { toolCalls } = after(
    event("tool-invoked", { ...call, status: "running" }),
    event("tool-result", { ...call, status: "ok" }),
  );
  expect(toolCalls).toEqual([{ ...call, status: "ok" }]);
});

test("an error settles its turn, with a notice", () => {
  const state = after(
    asked("q", "Hi"),
    event("agent-invoked", { agentName: "sales" }),
    event("error", { id: "e", turn: 1, step: 1, code: "model_failed", message: "Sorry" }),
  );
  expect(state).toMatchObject({ answeredTurn: 1, progress: undefined });
  expect(state.messages[1]).toMatchObject({ role: "system", errorCode: "model_failed" });
});

test("turns never count backwards", () => {
  expect(after(complete(3), complete(2))).toMatchObject({ lastTurn: 3, answeredTurn: 3 });
});

test("a message reopens a closed conversation", () => {
  const closed = event("closed", { outcome: "abandoned" });
  expect(after(closed).status).toBe("closed");
  expect(after(closed, asked("q", "Back"))).toMatchObject({ status: "open", outcome: null });
});

test("an event from a newer server changes nothing, and no event changes an earlier state", () => {
  const before = after(piece("a", "Hel"));
  expect(apply(before, event("novelty", {}))).toBe(before);
  apply(before, piece("a", "lo"));
  expect(before).toEqual(after(piece("a", "Hel")));
});
