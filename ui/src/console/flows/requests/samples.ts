// Values for slots, from the replies to requests that were tried, and what picking one writes.

import { createContext } from "react";
import { type Fields, isFields, type Path, type Schema } from "../../forms/schema";
import type { FlowData } from "../editing/document";

/** By slot. They may be somebody's data, so they last only while the canvas is open. */
export const SamplesContext = createContext<[Fields, (slot: string, value: unknown) => void]>([
  {},
  () => undefined,
]);

const PLAIN_KEY = /^[a-z_]\w*$/i;
// CEL's reserved words, and the methods that a template would find on a record before its keys.
const TAKEN = new Set(
  `true false null in as break const continue else for function if import let loop package namespace
  return var void while items keys values get pop copy update clear`.split(/\s+/),
);

/** The way to a value, as both an expression and a template write it. */
export const expressionFor = ([root, ...keys]: Path) =>
  String(root) +
  keys
    .map((key) =>
      typeof key === "string" && PLAIN_KEY.test(key) && !TAKEN.has(key)
        ? `.${key}`
        : `[${JSON.stringify(key)}]`,
    )
    .join("");

/** Undefined unless the expression is only a way to a value, such as `free.times`. */
export function valueOf(samples: Fields, expression: unknown): unknown {
  const steps = String(expression)
    .trim()
    .split(/(^\w+|\.\w+|\[(?:\d+|"[^"\\]*")\])/);
  if (steps.some((between, index) => index % 2 === 0 && between)) return undefined;
  return steps
    .filter(Boolean)
    .map((step) => step.replace(/^\.|^\["?|"?\]$/g, ""))
    .reduce<unknown>(
      (value, key) =>
        value && typeof value === "object" && Object.hasOwn(value, key)
          ? (value as Fields)[key]
          : undefined,
      samples,
    );
}

function firstChoice(samples: Fields, slot: Fields = {}): unknown {
  const list = valueOf(samples, slot.choices_from);
  return Array.isArray(list) ? list[0] : undefined;
}

/** Of slots that the flow still has. A choice from a list that was loaded holds its first item. */
export function samplesIn(flow: FlowData, samples: Fields): Fields {
  const all = Object.entries(flow.slots).map(([name, slot]) => {
    const first = firstChoice(samples, slot);
    const chosen = slot.multiple === "true" && first !== undefined ? [first] : first;
    return [name, Object.hasOwn(samples, name) ? samples[name] : chosen] as const;
  });
  return Object.fromEntries(all.filter(([, value]) => value !== undefined));
}

export interface Picking {
  /** What the field can read. */
  roots: Fields;
  /** What it says once that value is picked. */
  write: (at: Path, value: unknown) => string;
}

const WORDED = ["ask", "say", "path", "title", "text", "image", "file", "url"];

/** Undefined for a field that can read nothing which has been tried. */
export function pickingAt(
  flow: FlowData,
  samples: Fields,
  path: Path,
  schema: Schema,
  now: unknown,
): Picking | undefined {
  const [section, id, key] = path;
  const isOption = section === "slots" && key === "option";
  const item = isOption ? firstChoice(samples, flow.slots[id ?? ""]) : undefined;
  const roots = isOption ? (item === undefined ? {} : { item }) : samplesIn(flow, samples);
  const last = String(path.at(-1));
  if (!Object.keys(roots).length || (schema.type !== "string" && !schema["x-expression"]))
    return undefined;
  if (schema["x-expression"]) return { roots, write: expressionFor };
  const isAddressOfOurs = last === "url" && !path.includes("links");
  if (!isOption && (section !== "nodes" || !WORDED.includes(last) || isAddressOfOurs))
    return undefined;
  const isAddress = ["path", "image", "file", "url"].includes(last);
  const before = typeof now === "string" ? now : "";
  const gap = isAddress || !before || /\s$/.test(before) ? "" : " ";
  return {
    roots,
    write: (at, value) =>
      `${before}${gap}{{ ${expressionFor(at)}${isAddress ? "" : filterFor(value)} }}`,
  };
}

const filterFor = (value: unknown) =>
  typeof value === "string" && /^\d{4}-\d\d-\d\dT\d\d:\d\d/.test(value) ? " | datetime" : "";

const HOLD_JSON = ["json", "integer", "number", "boolean", "money"];

/** What a designer typed as a sample, in the form that the slot stores. Throws if it is not that. */
export function parseSample(name: string, slot: Fields, text: string): unknown {
  if (!text.trim()) return null;
  if (!HOLD_JSON.includes(String(slot.type)) && !isFields(slot.option) && slot.multiple !== "true")
    return text;
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(`Write the sample for ${name} as JSON, like 7, true or {"id": 7}.`);
  }
}
