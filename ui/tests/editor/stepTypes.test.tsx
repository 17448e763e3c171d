import { Dice5 } from "lucide-react";
import { renderToStaticMarkup } from "react-dom/server";
import { describe, expect, test } from "vitest";
import { Canvas } from "../../src/console/flows/canvas/Canvas";
import { iconNamed } from "../../src/console/flows/canvas/icons";
import { layOut } from "../../src/console/flows/canvas/layout";
import { addStep, connect, renameStep } from "../../src/console/flows/editing/steps";
import { gistOf, StepTypesContext, stepTypesOf } from "../../src/console/flows/editing/stepTypes";
import { SurroundingsContext } from "../../src/conversation/surroundings";
import { createClient } from "../../src/sdk";
import { DEMO, edit, flowOf, flowSchema, typeNamed, types } from "./fixtures";

const client = createClient({ baseUrl: "http://turnkeeper.test" });

const draw = (source: string) =>
  renderToStaticMarkup(
    <SurroundingsContext value={{ client, dark: false }}>
      <StepTypesContext value={types}>
        <Canvas flow={flowOf(source)} decorate={() => ({})} />
      </StepTypesContext>
    </SurroundingsContext>,
  );

describe("a type that only the schema knows", () => {
  const RAFFLE =
    "nodes:\n  draw: {type: raffle, prize: A hat, tickets: {gold: a}}\n  a: {type: end}\n";

  test("is offered, in the place that it asks for", () => {
    expect([...types.keys()]).toEqual(["question", "say", "condition", "switch", "raffle", "end"]);
  });

  test("is added with its own exits leading on", () => {
    const { nodes } = flowOf(
      edit(DEMO, (editing) => addStep(editing, typeNamed("raffle"), "email")),
    );
    expect(nodes.email?.next).toBe("raffle");
    expect(nodes.raffle).toEqual({ type: "raffle", won: "seats", lost: "seats" });
  });

  test("is drawn with its summary, its icon and a handle for each exit", () => {
    const markup = draw(RAFFLE);
    const handles = [...markup.matchAll(/data-handleid="([^"]+)"/g)].map(([, id]) => id);
    expect(handles).toEqual(["start", "tickets.gold", "won", "lost"]);
    expect(markup).toContain("A hat");
    expect(markup).not.toContain('data-tone="problem"');
    expect(iconNamed(typeNamed("raffle").icon)).toBe(Dice5);
  });

  test("is connected, and its ways follow a rename", () => {
    const connected = edit(RAFFLE, (editing) => connect(editing, "draw", "lost", "a"));
    const flow = flowOf(edit(connected, (editing) => renameStep(editing, "a", "b")));
    expect(layOut(types, flow, 80).routes).toMatchObject([
      { from: "draw", label: "tickets.gold", to: "b" },
      { from: "draw", label: "lost", to: "b" },
    ]);
  });
});

test.each([
  ["type: sya", "“sya” is not a type of step."],
  ["type: constructor", "“constructor” is not a type of step."],
  ["type: [say]", "This step has no type."],
  ["say: Hello", "This step has no type."],
])("a step with %j is drawn as an error, with no exit guessed", (written, message) => {
  const markup = draw(`nodes:\n  a: {${written}, next: a}`);
  expect(markup).toContain(message);
  expect(markup).toContain('data-tone="problem"');
  expect(markup).not.toContain('data-handleid="next"');
});

test("a type that does not describe itself is not offered", () => {
  expect(stepTypesOf(flowSchema({ mute: {} })).size).toBe(0);
});

test.each([
  [{ ask: "Name?", instruction: "Be kind" }, "Name?"],
  [{ ask: { pt: "Nome?", en: "Name?" } }, "Nome?"],
  [{ ask: "", instruction: "Be kind" }, "Be kind"],
  [{ ask: ["Name?"] }, ""],
])("the gist of %j is %j", (node, gist) => expect(gistOf(typeNamed("question"), node)).toBe(gist));
