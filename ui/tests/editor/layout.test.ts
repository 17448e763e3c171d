import { expect, test } from "vitest";
import { curveThrough, layOut, STEP_WIDTH } from "../../src/console/flows/canvas/layout";
import { START } from "../../src/console/flows/editing/exits";
import { DEMO, flowOf, given, types } from "./fixtures";

const HEIGHT = 80;
const layOutText = (source: string) => layOut(types, flowOf(source), HEIGHT);

test("each step is below the one that leads to it", () => {
  const { boxes, routes } = layOutText(DEMO);
  expect(routes).toHaveLength(6);
  for (const { from, to } of routes) {
    const above = given(boxes.get(from));
    expect(given(boxes.get(to)).y).toBeGreaterThan(above.y + above.height);
  }
});

test("branches sit side by side, without overlapping", () => {
  const { boxes } = layOutText("nodes: {a: {type: condition, then: b, else: c}, b: {}, c: {}}");
  const [left, right] = [given(boxes.get("b")), given(boxes.get("c"))];
  expect(left.y).toBe(right.y);
  expect(Math.abs(left.x - right.x)).toBeGreaterThan(STEP_WIDTH);
});

test("a way past a step bends around it", () => {
  const { boxes, routes } = layOutText(DEMO);
  const passed = given(boxes.get("large"));
  const { bends } = given(routes.find(({ label }) => label === "else"));
  const level = given(bends.find(({ y }) => y === passed.y + HEIGHT / 2));
  expect(level.x < passed.x || level.x > passed.x + passed.width).toBe(true);
});

test("loops, and two ways to the same step, each have a route", () => {
  const { routes } = layOutText(
    "nodes: {a: {type: condition, then: b, else: b, on_error: a}, b: {type: say, next: a}}",
  );
  expect(routes.map(({ label }) => label)).toEqual(["then", "else", "on_error", "next"]);
});

test.each(["nowhere", "constructor", "toString"])("a way to the missing %s is not drawn", (id) => {
  const { boxes, routes } = layOutText(`nodes: {a: {type: say, next: ${id}}}`);
  expect([...boxes.keys()]).toEqual([START, "a"]);
  expect(routes).toEqual([]);
});

test.each(["constructor", "7"])("a step may be called %s", (id) => {
  const { boxes } = layOutText(`start: ${id}\nnodes: {${id}: {type: say, next: z}, z: {}}`);
  expect(given(boxes.get("z")).y).toBeGreaterThan(given(boxes.get(id)).y);
});

test("a line leaves downwards, and one that climbs goes round the side", () => {
  expect(curveThrough({ x: 0, y: 0 }, [], { x: 10, y: 100 })).toBe("M0,0 C0,50 10,50 10,100");
  const pieces = curveThrough({ x: 0, y: 100 }, [], { x: 0, y: 0 }).split("C").slice(1);
  const ends = pieces.map((piece) => parseFloat(given(piece.trim().split(" ").at(-1))));
  expect(ends.map((x) => x > STEP_WIDTH / 2)).toEqual([true, true, false]);
});
