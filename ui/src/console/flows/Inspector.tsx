import { Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { IconButton } from "../../conversation/IconButton";
import { FormContext } from "../forms/context";
import { Field, FieldSet } from "../forms/FieldSet";
import { definition, entrySchema, type Path, type Schema, useSchema } from "../forms/schema";
import { useReferences } from "../forms/useReferences";
import { Loaded } from "../parts/layout";
import { type FlowData, isExit, removeStep, renameStep, setValue } from "./editing/document";
import { describeType } from "./editing/stepTypes";
import type { Draft } from "./editing/useDraft";

interface Props {
  draft: Draft;
  flow: FlowData;
}

const NAMES_A_SLOT = ["slot", "into", "from", "slots", "expects"];

function Form({ draft, flow, children }: Props & { children: (root: Schema) => ReactNode }) {
  const references = useReferences();
  function optionsFor(path: Path) {
    if (path[0] === "start" || (path[0] === "nodes" && isExit(path)))
      return Object.keys(flow.nodes);
    if (path[0] !== "nodes" || path.length !== 3) return undefined;
    return NAMES_A_SLOT.includes(String(path[2])) ? Object.keys(flow.slots) : references(path);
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
  const slot = typeof node.slot === "string" && node.slot in flow.slots ? node.slot : undefined;

  function rename(input: HTMLInputElement) {
    const name = input.value.trim();
    if (name === id) return;
    if (name in flow.nodes || !/^\w[\w.-]{0,63}$/.test(name)) {
      toast.error(
        name in flow.nodes
          ? `There is a step ${name} already.`
          : "An id has letters, digits, dots, dashes and underscores.",
      );
      input.value = id;
      return;
    }
    draft.edit((document) => renameStep(document, flow, id, name));
    onRenamed(name);
  }

  return (
    <Form {...props}>
      {(root) => {
        const schema = definition(
          root,
          entrySchema(root.properties?.nodes).discriminator?.mapping[String(node.type)],
        );
        return (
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
                onClick={() => draft.edit((document) => removeStep(document, flow, id))}
              />
            </div>
            <FieldSet
              schema={schema}
              value={node}
              path={["nodes", id]}
              first={describeType(node.type)[2]}
              omit={["type"]}
            />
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
        );
      }}
    </Form>
  );
}
