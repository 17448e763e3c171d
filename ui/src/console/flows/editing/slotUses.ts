// Whether a flow still needs a slot. Expressions are not parsed, so a doubt counts as a use.

import type { Fields, Schema } from "../../forms/schema";
import type { FlowData } from "./document";
import { isExitKey, type StepType, type StepTypes, typeOf } from "./stepTypes";

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(textsIn) : [];
}

/** What stands in `{{ }}` or `{% %}`. The same word in a sentence is no use of a slot. */
const tagsIn = (wording: unknown) =>
  textsIn(wording).flatMap((text) => text.match(/\{[{%].*?(?:[}%]\}|$)/gs) ?? []);

const hasWord = (texts: string[], word: string) =>
  texts.some((text) => text.split(/\W+/).includes(word));

/** Wording is one text, or one for each locale. */
const isWording = ({ anyOf = [] }: Schema = {}) =>
  ["string", "object"].every((wanted) => anyOf.some(({ type }) => type === wanted));

function textsNamingSlots(fields: Fields, type?: StepType): string[] {
  return Object.entries(fields)
    .filter(([key]) => key !== "type" && !isExitKey(type, key))
    .flatMap(([key, value]) =>
      isWording(type?.schema.properties?.[key]) ? tagsIn(value) : textsIn(value),
    );
}

/** By anything in the step but its `slot` key. */
export function isSlotUsedInStep(types: StepTypes, node: Fields, slot: string): boolean {
  return hasWord(textsNamingSlots({ ...node, slot: undefined }, typeOf(types, node)), slot);
}

/** By its own rules, or by how its choices are worked out. */
export function isSlotUsedInItself(flow: FlowData, slot: string): boolean {
  return hasWord(textsInSlot(flow.slots[slot] ?? {}), slot);
}

const textsInSlot = ({ choices_from, option, validate, ...rest }: Fields) => [
  ...textsNamingSlots({ choices_from, option, validate }),
  ...tagsIn(rest),
];

/** The steps and the other slots that mention it, but for the step `owner`, as a person would name them. */
export function usersOfSlot(
  types: StepTypes,
  flow: FlowData,
  slot: string,
  owner?: string,
): string[] {
  const steps = Object.entries(flow.nodes).filter(
    ([id, node]) => id !== owner && hasWord(textsNamingSlots(node, typeOf(types, node)), slot),
  );
  const slots = Object.entries(flow.slots).filter(
    ([name, fields]) => name !== slot && hasWord(textsNamingSlots(fields), slot),
  );
  return [
    ...steps.map(([id]) => `the step ${id}`),
    ...slots.map(([name]) => `the slot ${name}`),
    ...(hasWord(tagsIn(flow.wording), slot) ? ["the flow’s wording"] : []),
  ];
}

/** By anything but the step `owner`. */
export const isSlotUsedElsewhere = (
  types: StepTypes,
  flow: FlowData,
  slot: string,
  owner: string,
) => usersOfSlot(types, flow, slot, owner).length > 0;

export function slotsMentionedIn(flow: FlowData, expressions: unknown, wording: unknown): string[] {
  // After a dot, a word is a key of a record.
  const texts = [...textsIn(expressions), ...tagsIn(wording)].map((text) =>
    text.replace(/\.\w+/g, ""),
  );
  return Object.keys(flow.slots).filter((slot) => hasWord(texts, slot));
}
