import { type ReactNode, useContext } from "react";
import { toast } from "sonner";
import { about, useQuery } from "../../api";
import { FormContext, type FormSetting } from "../../forms/context";
import { isFields, type Path, type Schema } from "../../forms/schema";
import { useReferences } from "../../forms/useReferences";
import { useSchema } from "../../forms/useSchema";
import { Loaded } from "../../parts/layout";
import { inWords } from "../../parts/values";
import { type FlowData, setValue } from "../editing/document";
import { usersOfSlot } from "../editing/slotUses";
import { giveNewSlot } from "../editing/steps";
import { useStepTypes } from "../editing/stepTypes";
import type { Draft } from "../editing/useDraft";
import { PickValue } from "../requests/PickValue";
import { pickingAt, SamplesContext } from "../requests/samples";
import { TryRequest } from "../requests/TryRequest";
import { NewSlot } from "./NewSlot";
import { namesSlots, optionsAt, suggestionsAt } from "./places";

export interface FormProps {
  draft: Draft;
  flow: FlowData;
}

interface Props extends FormProps {
  /** The step whose form this is. */
  step?: string;
  children: (root: Schema) => ReactNode;
}

/** Has the fields within it edit the draft, and offer what the flow and the project have. */
export function Form({ draft, flow, step = "", children }: Props) {
  const types = useStepTypes();
  const [samples] = useContext(SamplesContext);
  const around = {
    flow,
    types,
    references: useReferences(),
    calleeSlots: useSlotsOf(flow.nodes[step]?.flow),
  };

  function onChange(path: Path, value: unknown) {
    draft.edit((document) => setValue(document, path, value), path.join());
    if (path[0] !== "slots" || path.length !== 2 || value !== undefined) return;
    const users = usersOfSlot(types, flow, String(path[1]));
    if (users.length)
      toast.warning(`The slot ${path[1]} may still be used by ${users.join(", ")}.`);
  }

  function helpFor(path: Path, schema: Schema, value: unknown) {
    const key = String(path.at(-1));
    if (namesSlots(around, path)) {
      const make = (name: string) =>
        draft.edit((document) => giveNewSlot({ document, flow, types }, step, key, name));
      return <NewSlot label={inWords(key)} taken={Object.keys(flow.slots)} onMade={make} />;
    }
    if (path.join() === `nodes,${step},pick`)
      return <TryRequest draft={draft} flow={flow} id={step} />;
    const picking = pickingAt(flow, samples, path, schema, value);
    return (
      picking && (
        <PickValue label={inWords(key)} {...picking} onWritten={(text) => onChange(path, text)} />
      )
    );
  }

  const setting: Omit<FormSetting, "root"> = {
    onChange,
    optionsFor: (path) => optionsAt(around, path),
    suggestionsFor: (path, schema) => suggestionsAt(around, path, schema),
    helpFor,
  };
  return (
    <Loaded query={useSchema("flow")}>
      {(root) => (
        <FormContext value={{ root, ...setting }}>
          <div className="form stack">{children(root)}</div>
        </FormContext>
      )}
    </Loaded>
  );
}

function useSlotsOf(id: unknown): string[] | undefined {
  const enabled = typeof id === "string" && !!id;
  const slots = useQuery("get", "/api/v1/flows/{id}", about(enabled ? id : ""), { enabled }).data
    ?.definition.slots;
  return isFields(slots) ? Object.keys(slots) : undefined;
}
