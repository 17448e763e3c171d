// The types of step are read from the flow's JSON Schema, so a new one needs no code here.

import { createContext, useContext } from "react";
import { definition, entrySchema, type Fields, isFields, type Schema } from "../../forms/schema";

/** A node's `x-canvas`. The Python class `OnCanvas` explains what is declared. */
export interface OnCanvas {
  icon: string;
  purpose: string;
  summary: string[];
  summary_fallback: string[];
  position: number;
  new_slot: string | null;
  takes_stubs: boolean;
  /** The keys that each name a step to go on to, the usual way first. */
  exits: string[];
  /** The keys that each map the designer's own labels to steps. */
  exit_maps: string[];
  /** The keys that name slots. */
  slot_keys: string[];
}

export interface StepType extends OnCanvas {
  name: string;
  schema: Schema;
  requiredExits: string[];
}

/** By name, in the order of the palette. */
export type StepTypes = ReadonlyMap<string, StepType>;

export function stepTypesOf(root: Schema): StepTypes {
  const refs = entrySchema(root.properties?.nodes).discriminator?.mapping ?? {};
  const types = Object.entries(refs).flatMap(([name, ref]): StepType[] => {
    const schema: Schema & { "x-canvas"?: OnCanvas } = definition(root, ref);
    const declared = schema["x-canvas"];
    if (!declared) return [];
    const requiredExits = declared.exits.filter((key) => schema.required?.includes(key));
    return [{ ...declared, name, schema, requiredExits }];
  });
  return new Map(types.sort((a, b) => a.position - b.position).map((type) => [type.name, type]));
}

export const StepTypesContext = createContext<StepTypes>(new Map());

export const useStepTypes = () => useContext(StepTypesContext);

/** Undefined for a type that the schema does not have, which is to be shown as an error. */
export const typeOf = (types: StepTypes, node: Fields = {}) =>
  typeof node.type === "string" ? types.get(node.type) : undefined;

export const unknownTypeMessage = ({ type }: Fields) =>
  type && typeof type === "string" ? `“${type}” is not a type of step.` : "This step has no type.";

export const isExitKey = (type: StepType | undefined, key: string) =>
  !!type && (type.exits.includes(key) || type.exit_maps.includes(key));

export const isEnding = (type?: StepType) => !!type && !type.exits.length && !type.exit_maps.length;

/** The line that stands for a step on the canvas. */
export function gistOf(type: StepType, node: Fields): string {
  const given = [...type.summary, ...type.summary_fallback].map((key) => node[key]).find(Boolean);
  const text = isFields(given) ? Object.values(given)[0] : given;
  return typeof text === "string" ? text : "";
}
