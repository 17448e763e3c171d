import { expect, test } from "vitest";
import {
  expressionFor,
  parseSample,
  pickingAt,
  samplesIn,
  valueOf,
} from "../../src/console/flows/requests/samples";
import { flowOf } from "./fixtures";

const TIME = { id: 7, start: "2031-01-05T10:00:00Z" };
const SAMPLES = { free: { items: [TIME] }, removed: 1 };
const FLOW = flowOf(`slots:
  free: {type: json}
  when: {type: choice, choices_from: 'free["items"]'}
  other: {type: choice, choices_from: "free.items.filter(i, i.id > 7)"}
`);

test("a key that is no plain name, or that a template would take for a method, is quoted", () => {
  const written = expressionFor(["reply", "items", 0, "first-name", "in", "id"]);
  expect(written).toBe('reply["items"][0]["first-name"]["in"].id');
  expect(valueOf({ reply: { items: [{ "first-name": { in: { id: 3 } } }] } }, written)).toBe(3);
});

test("a choice holds the first of its list, unless that would take working out", () => {
  expect(samplesIn(FLOW, SAMPLES)).toEqual({ free: SAMPLES.free, when: TIME });
});

test("picking adds to wording, and replaces an expression", () => {
  const label = pickingAt(
    FLOW,
    SAMPLES,
    ["slots", "when", "option", "label"],
    { type: "string" },
    "At",
  );
  expect(label?.roots).toEqual({ item: TIME });
  expect(label?.write(["item", "start"], TIME.start)).toBe("At {{ item.start | datetime }}");
  const path = pickingAt(FLOW, SAMPLES, ["nodes", "a", "path"], { type: "string" }, "/at/");
  expect(path?.write(["when", "start"], TIME.start)).toBe("/at/{{ when.start }}");
  const key = pickingAt(FLOW, SAMPLES, ["nodes", "a", "key"], { "x-expression": true }, "old");
  expect(key?.write(["when", "id"], 7)).toBe("when.id");
  expect(pickingAt(FLOW, SAMPLES, ["nodes", "a", "url"], { type: "string" }, "")).toBeUndefined();
});

test("a sample is read by the type of its slot", () => {
  expect(["text", "integer"].map((type) => parseSample("a", { type }, "7"))).toEqual(["7", 7]);
  expect(() => parseSample("a", { type: "json" }, "{id")).toThrow("as JSON");
});
