// What a place in a flow's file is for, so that its field can offer the right values.

import type { Path, Schema } from "../../forms/schema";
import type { FlowData } from "../editing/document";
import { isExitKey, type StepTypes, typeOf } from "../editing/stepTypes";

const DAYS = ["mon-fri", "mon", "tue", "wed", "thu", "fri", "sat", "sun"];
const STATUSES = ["404", "409", "422", "4xx", "5xx"];

export interface Surroundings {
  flow: FlowData;
  types: StepTypes;
  /** The other definitions that a key may name. */
  references: (path: Path) => string[] | undefined;
  /** Those of the flow that the step runs or schedules. */
  calleeSlots?: string[];
}

/** Whether its last key is one of ours. Under `args` or `body`, a key called `flow` names none. */
function endsInOwnKey([section, , ...keys]: Path): boolean {
  const within = keys
    .slice(0, -1)
    .filter((key) => typeof key === "string")
    .join(".");
  return section === "nodes"
    ? ["", "undo"].includes(within)
    : section === "slots" && ["validate", "validate.http"].includes(within);
}

export function namesSlots(
  { flow, types }: Pick<Surroundings, "flow" | "types">,
  path: Path,
): boolean {
  const [section, id = "", key = ""] = path.map(String);
  return (
    section === "nodes" &&
    path.length === 3 &&
    !!typeOf(types, flow.nodes[id])?.slot_keys.includes(key)
  );
}

export function optionsAt(around: Surroundings, path: Path): string[] | undefined {
  const { flow, types, references, calleeSlots } = around;
  const [section, id = "", key = ""] = path.map(String);
  const node = section === "nodes" ? flow.nodes[id] : undefined;
  if (section === "start" || isExitKey(typeOf(types, node), key)) return Object.keys(flow.nodes);
  if (namesSlots(around, path)) {
    const fitsAForm = (name: string) =>
      name !== node?.slot && !["json", "file"].includes(String(flow.slots[name]?.type));
    return Object.keys(flow.slots).filter((name) => key !== "also" || fitsAForm(name));
  }
  if (node && key === "as") return calleeSlots;
  return endsInOwnKey(path) ? references(path) : undefined;
}

export function suggestionsAt(
  { flow, calleeSlots }: Surroundings,
  path: Path,
  schema: Schema,
): string[] | undefined {
  if (schema["x-expression"]) return Object.keys(flow.slots);
  if (path.at(-1) === "timezone") return Intl.supportedValuesOf("timeZone");
  if (path.length !== 3) return undefined;
  const known: Record<string, string[] | undefined> = {
    "nodes with": calleeSlots,
    "nodes on_status": STATUSES,
    "hours open": DAYS,
    "hours dates": [`${new Date().getFullYear()}-12-24`],
  };
  return known[`${path[0]} ${path[2]}`];
}
