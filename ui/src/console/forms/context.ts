import { createContext, type ReactNode } from "react";
import type { Path, Schema } from "./schema";

export interface FormSetting {
  root: Schema;
  /** Undefined removes the value. */
  onChange: (path: Path, value: unknown) => void;
  /** The ids that a field may name. */
  optionsFor: (path: Path) => string[] | undefined;
  /** What a field, or the name of a new entry in it, is likely to be. Anything else may be typed. */
  suggestionsFor?: (path: Path, schema: Schema) => string[] | undefined;
  /** Shown under a field. */
  helpFor?: (path: Path, schema: Schema, value: unknown) => ReactNode;
}

export const FormContext = createContext<FormSetting>({
  root: {},
  onChange: () => undefined,
  optionsFor: () => undefined,
});
