import { expect, test } from "vitest";
import { blankFlow, edited, read, setValue } from "../../src/console/flows/editing/document";
import { type Path, withValue } from "../../src/console/forms/schema";
import { DEMO, flowOf } from "./fixtures";

const set = (source: string, path: Path, value: unknown) =>
  edited(source, (document) => setValue(document, path, value));

test.each(["", "just words", "- a list", "a: [unclosed", "a: 1\na: 2", "a: *nowhere"])(
  "%j is not read as a flow",
  (source) => expect(read(source)).toBeNull(),
);

test("half-typed steps and slots are left out", () => {
  const flow = flowOf("slots: [a]\nnodes:\n  blank:\n  word: x\n  done: {type: end}");
  expect(Object.keys(flow.nodes)).toEqual(["done"]);
  expect(Object.keys(flow.slots)).toEqual([]);
});

test("an edit changes one value, and keeps comments, quotes and braces", () => {
  expect(set(DEMO, ["nodes", "email", "ask"], "Email?")).toBe(
    DEMO.replace("Your email?", "Email?"),
  );
});

test("what looks like a number, a boolean or a null is written back as it was", () => {
  const source = "name: a\nchoices: [007, 1.10, no, ~, 1e3]\n";
  expect(set(source, ["name"], "b")).toBe(source.replace("name: a", "name: b"));
});

test.each(["a: b", "# no comment", "{{ email }}, hi", "two\nlines\n", " padded ", "*", "olá 👋"])(
  "%j survives being written inside braces",
  (text) => expect(flowOf(set(DEMO, ["nodes", "large", "say"], text)).nodes.large?.say).toBe(text),
);

test.each(["slots:\n", "slots: {}\n"])("%j grows into a block", (source) => {
  expect(set(source, ["slots", "a"], { type: "text" })).toBe("slots:\n  a:\n    type: text\n");
});

test("undefined removes a key, and does nothing where there is none", () => {
  expect(set(DEMO, ["name"], undefined)).not.toContain("name:");
  expect(set(DEMO, ["nodes", "nobody", "next"], undefined)).toBe(DEMO);
});

test("a new flow takes any name, and starts at its end", () => {
  expect(flowOf(blankFlow("Q: #1"))).toMatchObject({
    name: "Q: #1",
    start: "done",
    nodes: { done: { type: "end" } },
  });
});

test("a form's value is copied, not changed", () => {
  const data = { list: [{ a: 1 }, { a: 2 }] };
  expect(withValue(data, ["list", 0], undefined)).toEqual({ list: [{ a: 2 }] });
  expect(withValue(data, ["list", 1, "a"], 3)).toEqual({ list: [{ a: 1 }, { a: 3 }] });
  expect(data).toEqual({ list: [{ a: 1 }, { a: 2 }] });
});
