import { createContext } from "react";
import type { Path, Schema } from "./schema";

export interface FormSetting {
  root: Schema;
  /** Undefined removes the value. */
  onChange: (path: Path, value: unknown) => void;
  /** The ids that a field may name. */
  optionsFor: (path: Path) => string[] | undefined;
}

export const FormContext = createContext<FormSetting>({
  root: {},
  onChange: () => undefined,
  optionsFor: () => undefined,
});
