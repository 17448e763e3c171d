import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { IconButton } from "../../conversation/IconButton";
import { Notice } from "../../conversation/Notice";
import { FormContext } from "../forms/context";
import { Field, FieldSet } from "../forms/FieldSet";
import { entrySchema, type Path, type Schema } from "../forms/schema";
import { useReferences } from "../forms/useReferences";
import { useSchema } from "../forms/useSchema";
import { Loaded } from "../parts/layout";
import { type FlowData, setValue } from "./editing/document";
import { removeStep, renameStep } from "./editing/steps";
import { isExitKey, typeOf, unknownTypeMessage, useStepTypes } from "./editing/stepTypes";
import type { Draft } from "./editing/useDraft";

interface Props {
  draft: Draft;
  flow: FlowData;
}

function Form({ draft, flow, children }: Props & { children: (root: Schema) => ReactNode }) {
  const references = useReferences();
  const types = useStepTypes();
  function optionsFor(path: Path) {
    const [section, id = "", key = "", ...deeper] = path.map(String);
    if (section === "start") return Object.keys(flow.nodes);
    if (section !== "nodes") return undefined;
    const type = typeOf(types, flow.nodes[id]);
    if (isExitKey(type, key)) return Object.keys(flow.nodes);
    if (deeper.length) return undefined;
    return type?.slot_keys.includes(key) ? Object.keys(flow.slots) : references(path);
  }
  const onChange = (path: Path, value: unknown) =>
    draft.edit((document) => setValue(document, path, value), path.join());
  return (
    <Loaded query={useSchema("flow")}>
      {(root) => (
        <FormContext value={{ root, onChange, optionsFor }}>
          <div className="form stack">{children(root)}</div>
        </FormContext>
      )}
    </Loaded>
  );
}

export function FlowForm(props: Props) {
  return (
    <Form {...props}>
      {(root) => (
        <FieldSet
          schema={root}
          value={props.flow}
          path={[]}
          first={["name", "start", "trigger", "slots"]}
          omit={["nodes"]}
        />
      )}
    </Form>
  );
}

export function StepForm({
  id,
  onRenamed,
  ...props
}: Props & { id: string; onRenamed: (id: string) => void }) {
  const { draft, flow } = props;
  const node = flow.nodes[id] ?? {};
  const types = useStepTypes();
  const type = typeOf(types, node);
  const slot =
    typeof node.slot === "string" && Object.hasOwn(flow.slots, node.slot) ? node.slot : undefined;

  function rename(input: HTMLInputElement) {
    const name = input.value.trim();
    if (name === id) return;
    if (Object.hasOwn(flow.nodes, name) || !/^\w[\w.-]{0,63}$/.test(name)) {
      toast.error(
        Object.hasOwn(flow.nodes, name)
          ? `There is a step ${name} already.`
          : "An id has letters, digits, dots, dashes and underscores.",
      );
      input.value = id;
      return;
    }
    draft.edit((document) => renameStep({ document, flow, types }, id, name));
    onRenamed(name);
  }

  return (
    <Form {...props}>
      {(root) => (
        <>
          <div className="entry">
            <label className="labelled">
              Id
              <input
                className="field"
                defaultValue={id}
                onBlur={({ target }) => rename(target)}
                onKeyDown={({ key, currentTarget }) => key === "Enter" && currentTarget.blur()}
              />
            </label>
            <IconButton
              icon={Trash2}
              size={16}
              label="Delete step"
              onClick={() => draft.edit((document) => removeStep({ document, flow, types }, id))}
            />
          </div>
          {type ? (
            <FieldSet
              schema={type.schema}
              value={node}
              path={["nodes", id]}
              first={type.summary}
              omit={["type"]}
            />
          ) : (
            <Notice kind="problem">
              {unknownTypeMessage(node)} Mend it under YAML, or delete the step.
            </Notice>
          )}
          {slot && (
            <Field
              key={slot}
              label={`The slot ${slot}`}
              schema={entrySchema(root.properties?.slots)}
              value={flow.slots[slot]}
              path={["slots", slot]}
            />
          )}
        </>
      )}
    </Form>
  );
}
