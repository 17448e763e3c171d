// A flow schema shaped like the server's. The browser tests check the editor against the real one.

import { edited, type FlowData, read } from "../../src/console/flows/editing/document";
import type { Editing } from "../../src/console/flows/editing/steps";
import { type OnCanvas, stepTypesOf } from "../../src/console/flows/editing/stepTypes";
import type { Schema } from "../../src/console/forms/schema";

const WORDING = { anyOf: [{ type: "string" }, { type: "object" }] };

const node = (required: string[], declared: Partial<OnCanvas>) => ({
  required: ["type", ...required],
  properties: { ask: WORDING, say: WORDING },
  "x-canvas": {
    icon: "flag",
    purpose: "",
    summary: [],
    summary_fallback: [],
    position: 500,
    new_slot: null,
    takes_stubs: false,
    exits: ["next"],
    exit_maps: [],
    slot_keys: [],
    ...declared,
  } satisfies OnCanvas,
});

export function flowSchema($defs: Record<string, Schema>): Schema {
  const mapping = Object.fromEntries(Object.keys($defs).map((name) => [name, `#/$defs/${name}`]));
  return {
    $defs,
    properties: { nodes: { patternProperties: { ".": { discriminator: { mapping } } } } },
  };
}

export const types = stepTypesOf(
  flowSchema({
    condition: node(["then", "else"], { position: 30, exits: ["then", "else", "on_error"] }),
    end: node([], { position: 1000, exits: [] }),
    question: node(["slot", "next"], {
      position: 10,
      summary: ["ask"],
      summary_fallback: ["instruction"],
      new_slot: "text",
      exits: ["next", "on_exhausted"],
    }),
    // Made up. Nothing in src/ knows its name, or any of its keys.
    raffle: node(["prize", "won", "lost"], {
      icon: "dice-5",
      summary: ["prize"],
      exits: ["won", "lost", "tied"],
      exit_maps: ["tickets"],
    }),
    say: node(["next"], { position: 20, summary: ["say"] }),
    switch: node(["cases"], { position: 40, exits: ["default", "on_error"], exit_maps: ["cases"] }),
  }),
);

export function given<Value>(value: Value | null | undefined): Value {
  if (value == null) throw new Error("The test expected a value here.");
  return value;
}

export const typeNamed = (name: string) => given(types.get(name));

export const flowOf = (source: string): FlowData => given(read(source));

/** The text after one edit. */
export const edit = (source: string, change: (editing: Editing) => void) =>
  edited(source, (document) => change({ document, flow: flowOf(source), types }));

export const DEMO = `# Keep me
name: Demo
slots:
  email: {type: email}
  seats: {type: integer}
start: email
nodes:
  email: {type: question, slot: email, ask: "Your email?", next: seats} # and me
  seats: {type: question, slot: seats, ask: How many?, next: size}
  size: {type: condition, when: seats >= 50, then: large, else: done}
  large: {type: say, say: We will call., next: done}
  done: {type: end}
`;
