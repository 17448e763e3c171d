// The ways that lead from one step to another.

import { type Fields, isFields, type Path } from "../../forms/schema";
import type { FlowData } from "./document";
import { type StepTypes, typeOf } from "./stepTypes";

/** Stands for the way in. No step's id can have a space. */
export const START = " start";

export interface Exit {
  from: string;
  /** As in the file, with a dot for a nested key: `next`, `cases.Team`. */
  label: string;
  path: Path;
  to?: string;
}

const targetOf = (value: unknown) => (typeof value === "string" && value ? value : undefined);

/** Those that are written, and those that must be. */
export function exitsOf(types: StepTypes, id: string, node: Fields = {}): Exit[] {
  const type = typeOf(types, node);
  if (!type) return [];
  const exit = (keys: string[], to: unknown): Exit => ({
    from: id,
    label: keys.join("."),
    path: ["nodes", id, ...keys],
    to: targetOf(to),
  });
  const mapped = type.exit_maps.flatMap((key) =>
    Object.entries(isFields(node[key]) ? node[key] : {}).map(([name, to]) => exit([key, name], to)),
  );
  const written = Object.keys(node).filter((key) => type.exits.includes(key));
  const keys = [...new Set([...type.requiredExits, ...written])];
  return [...mapped, ...keys.map((key) => exit([key], node[key]))];
}

/** Every way from one step to another, and the way in. */
export function allExits(types: StepTypes, { start, nodes }: FlowData): Exit[] {
  const entry = { from: START, label: "start", path: ["start"], to: targetOf(start) };
  return [entry, ...Object.entries(nodes).flatMap(([id, node]) => exitsOf(types, id, node))];
}
