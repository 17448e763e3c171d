import { Panel } from "@xyflow/react";
import { CircleAlert, Plus, TriangleAlert } from "lucide-react";
import { DropdownMenu as Menu } from "radix-ui";
import { type ReactNode, useState } from "react";
import { inWords } from "../parts/values";
import { Empty, Views } from "../parts/layout";
import { Canvas, type Decoration } from "./canvas/Canvas";
import { StepIcon } from "./canvas/StepIcon";
import { addStep, connect } from "./editing/steps";
import { FlowForm, StepForm } from "./inspecting/Inspector";
import { Problems, stepOf } from "./Problems";
import { type StepType, useStepTypes } from "./editing/stepTypes";
import { SamplesContext } from "./requests/samples";
import { TestChat } from "./TestChat";
import type { Draft } from "./editing/useDraft";
import { useMay } from "../parts/roles";

export function Design({ draft }: { draft: Draft }) {
  const [chosen, setChosen] = useState<string>();
  const [panel, setPanel] = useState("Flow");
  const [sandbox, setSandbox] = useState<string>();
  const [live, setLive] = useState<string>();
  const [samples, setSamples] = useState({});
  const designs = useMay("designer");
  const types = useStepTypes();
  const { flow, problems } = draft;
  if (!flow) return <Empty>The text is not valid YAML. Mend it under YAML, or undo.</Empty>;
  const selected = chosen && Object.hasOwn(flow.nodes, chosen) ? chosen : undefined;

  function select(id?: string) {
    setChosen(id);
    if (id || panel === "Step") setPanel(id ? "Step" : "Flow");
  }

  function decorate(id: string): Decoration {
    const own = problems.filter((problem) => stepOf(problem) === id);
    const fault = own.length
      ? own.every(({ warning }) => warning)
        ? "warning"
        : "problem"
      : undefined;
    const Icon = fault === "warning" ? TriangleAlert : CircleAlert;
    const mark = fault && (
      <Icon size={20} className={fault} role="img" aria-label={own[0]?.cause} />
    );
    return {
      mark,
      tone: panel === "Test" && id === live ? "live" : id === selected ? "selected" : fault,
    };
  }

  const onConnect = (from: string, label: string, to: string) =>
    draft.edit((document) => connect({ document, flow, types }, from, label, to));

  const form = (fields: ReactNode) =>
    designs ? (
      <SamplesContext
        value={[samples, (slot, value) => setSamples((now) => ({ ...now, [slot]: value }))]}
      >
        {fields}
      </SamplesContext>
    ) : (
      <fieldset className="plain" disabled>
        {fields}
      </fieldset>
    );

  return (
    <div className="split">
      <Canvas
        flow={flow}
        decorate={decorate}
        focus={panel === "Test" ? live : selected}
        onSelect={select}
        onConnect={designs ? onConnect : undefined}
      >
        {designs && (
          <Panel position="top-left">
            <AddStep
              onAdd={(type) =>
                draft.edit((document) => select(addStep({ document, flow, types }, type, selected)))
              }
            />
          </Panel>
        )}
        <Panel position="bottom-right" className="floating">
          <Problems problems={problems} onPick={(problem) => select(stepOf(problem))} />
        </Panel>
      </Canvas>
      <aside className="inspector" aria-label="Details">
        <Views
          label="Details"
          current={panel}
          onChange={setPanel}
          views={{
            Flow: form(<FlowForm draft={draft} flow={flow} />),
            Step: selected ? (
              form(
                <StepForm
                  key={selected}
                  draft={draft}
                  flow={flow}
                  id={selected}
                  onRenamed={setChosen}
                />,
              )
            ) : (
              <Empty>Choose a step on the canvas.</Empty>
            ),
            ...(designs && {
              Test: (
                <TestChat draft={draft} sandbox={sandbox} onBegun={setSandbox} onStep={setLive} />
              ),
            }),
          }}
        />
      </aside>
    </div>
  );
}

function AddStep({ onAdd }: { onAdd: (type: StepType) => void }) {
  const types = useStepTypes();
  return (
    <Menu.Root modal={false}>
      <Menu.Trigger className="button">
        <Plus size={16} /> Add step
      </Menu.Trigger>
      <Menu.Portal>
        <Menu.Content className="menu" align="start" sideOffset={6} collisionPadding={8}>
          {[...types.values()].map((type) => (
            <Menu.Item key={type.name} onSelect={() => onAdd(type)}>
              <StepIcon name={type.icon} size={16} />{" "}
              <span className="spacer">{inWords(type.name)}</span> <small>{type.purpose}</small>
            </Menu.Item>
          ))}
        </Menu.Content>
      </Menu.Portal>
    </Menu.Root>
  );
}
