import type { FormField } from "./types.js";

/** The one message that answers a form: a line for every field, in order, empty ones too. */
export function formAnswer(fields: FormField[], values: (string | string[] | undefined)[]): string {
  const oneLine = (value: string | string[] = "") => [value].flat().join(", ").replace(/\s+/g, " ");
  return fields
    .map(({ label }, index) => `${label}: ${oneLine(values[index]).trim()}`.trim())
    .join("\n");
}
