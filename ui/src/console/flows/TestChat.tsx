import { Play } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { parse } from "yaml";
import { rememberedInTab } from "../../conversation/storage";
import type { BodyOf } from "../../sdk";
import { about, api, unwrap, useAction, useQuery } from "../api";
import { AskButton } from "../parts/Ask";
import { Label } from "../parts/values";
import { SandboxChat } from "../sessions/SandboxChat";
import { typeOf, useStepTypes } from "./editing/stepTypes";
import type { Draft } from "./editing/useDraft";

interface Props {
  draft: Draft;
  sandbox?: string;
  onBegun: (id: string) => void;
  onStep: (id?: string) => void;
}

export function TestChat({ draft, sandbox, onBegun, onStep }: Props) {
  const [act, working] = useAction();
  const [stubs, setStubs] = useState(() => rememberedInTab.get(`stubs ${draft.id}`) ?? "");
  const types = useStepTypes();
  const makesCalls = Object.values(draft.flow?.nodes ?? {}).some(
    (node) => typeOf(types, node)?.takes_stubs,
  );

  async function begin() {
    rememberedInTab.set(`stubs ${draft.id}`, stubs);
    await draft.save();
    const body = {
      flow: draft.id,
      stubs: (parse(stubs) ?? {}) as BodyOf<"sandboxes.create_sandbox">["stubs"],
    };
    onBegun((await unwrap(api.POST("/api/v1/sandboxes", { body }))).id);
  }

  async function saveAsTest(name: string) {
    const { id } = await unwrap(
      api.POST("/api/v1/conversations/{id}/flow-test", { ...about(sandbox ?? ""), body: { name } }),
    );
    toast.success(`Saved. turnkeeper export writes it as tests/${id}.yaml.`);
  }

  return (
    <>
      <div className="toolbar">
        <button className="button primary" disabled={working} onClick={() => act(begin)}>
          <Play size={14} /> {sandbox ? "Restart" : "Start test"}
        </button>
        {sandbox && (
          <AskButton
            needs="designer"
            name="Save as test"
            title="Save as a flow test"
            label="Name"
            verb="Save"
            action={saveAsTest}
          />
        )}
      </div>
      {makesCalls && (
        <details className="drawer-row">
          <summary>Stubs</summary>
          <textarea
            className="field mono"
            aria-label="Stubs"
            placeholder="quote: {returns: {total: 120}}&#10;notify: {status: failed}"
            value={stubs}
            onChange={(event) => setStubs(event.target.value)}
          />
        </details>
      )}
      <SavedTests draft={draft} />
      {sandbox ? (
        <SandboxChat
          key={sandbox}
          id={sandbox}
          onStep={(place) => onStep(place?.id === draft.id ? place.node : undefined)}
        />
      ) : (
        <p className="empty">
          This saves the draft and runs it. Webhooks and your own tools are not called, and nothing
          is counted.
        </p>
      )}
    </>
  );
}

function SavedTests({ draft: { id, source } }: { draft: Draft }) {
  const [act] = useAction();
  const tests =
    useQuery("post", "/api/v1/flows/{id}/tests/run", { ...about(id), body: { source } }).data
      ?.tests ?? [];
  if (!tests.length) return null;
  return (
    <details className="drawer-row">
      <summary>
        Saved tests: {tests.filter(({ failure }) => !failure).length} of {tests.length} pass
      </summary>
      {tests.map((test) => (
        <p key={test.id}>
          <Label of={test.failure ? "fails" : "passes"} /> {test.name}{" "}
          <button
            className="link"
            onClick={() => act(() => unwrap(api.DELETE("/api/v1/flow-tests/{id}", about(test.id))))}
          >
            Remove
          </button>
          <small className="line">{test.failure}</small>
        </p>
      ))}
    </details>
  );
}
