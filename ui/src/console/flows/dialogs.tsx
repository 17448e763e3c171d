import { Sparkles } from "lucide-react";
import { useState } from "react";
import { toast } from "sonner";
import { Modal } from "../../shell/Modal";
import { about, api, unchanged, unwrap, useAction, useQuery } from "../api";
import { Ticks } from "../forms/Input";
import { Ask, AskButton } from "../parts/Ask";
import { Diff } from "../parts/Diff";
import type { Base, Draft } from "./editing/useDraft";

export function useVersion(id: string, version?: number) {
  return useQuery(
    "get",
    "/api/v1/flows/{id}",
    { params: { path: { id }, query: { version } } },
    { enabled: !!version },
  );
}

export function Publish({
  draft,
  published,
  disabled,
}: {
  draft: Draft;
  published?: number;
  disabled: boolean;
}) {
  const live = useVersion(draft.id, published).data;
  const agents = useQuery("get", "/api/v1/agents").data?.items ?? [];
  const [changed, setChanged] = useState<string[]>();
  const offering =
    changed ?? agents.filter(({ flows }) => flows.includes(draft.id)).map(({ id }) => id);

  async function publish() {
    const { version } = await draft.publish();
    for (const { id, etag, flows } of agents) {
      if (flows.includes(draft.id) === offering.includes(id)) continue;
      const body = {
        flows: offering.includes(id)
          ? [...flows, draft.id]
          : flows.filter((flow) => flow !== draft.id),
      };
      await unwrap(api.PATCH("/api/v1/agents/{id}", { ...unchanged(id, etag), body }));
    }
    setChanged(undefined);
    toast.success(`Version ${version} is published.`);
  }

  return (
    <AskButton
      needs="designer"
      name="Publish"
      look="primary"
      disabled={disabled}
      title="Publish this flow"
      verb="Publish"
      className="broad"
      action={publish}
    >
      <p>
        New conversations get this version. Those in flight stay on theirs, until you move them
        under Versions.
      </p>
      <Diff before={live?.source ?? ""} after={draft.source} />
      <div className="labelled" role="group" aria-label="Offered by">
        Offered by
        <Ticks options={agents.map(({ id }) => id)} chosen={offering} onChange={setChanged} />
      </div>
    </AskButton>
  );
}

export function Describe({ draft }: { draft: Draft }) {
  const [suggestion, setSuggestion] = useState<string>();
  const isBlank = Object.keys(draft.flow?.nodes ?? {}).length <= 1;

  async function suggest(description: string) {
    const body = { description, source: isBlank ? "" : draft.source };
    setSuggestion(
      (await unwrap(api.POST("/api/v1/flows/{id}/suggest", { ...about(draft.id), body }))).source,
    );
  }

  return (
    <>
      <AskButton
        needs="designer"
        name={
          <>
            <Sparkles size={15} /> Describe
          </>
        }
        title={isBlank ? "Describe the flow" : "Describe a change"}
        label="In your own words"
        long
        verb="Draft it"
        action={suggest}
      >
        <p>
          The default model writes it. You see it once it passes every check, and nothing changes
          until you accept.
        </p>
      </AskButton>
      {suggestion && (
        <Ask
          title="The model’s draft"
          verb="Accept"
          className="broad"
          action={() => draft.replace(suggestion)}
          onClose={() => setSuggestion(undefined)}
        >
          <Diff before={draft.source} after={suggestion} />
        </Ask>
      )}
    </>
  );
}

export function Conflict({ draft, theirs }: { draft: Draft; theirs: Base }) {
  const [act] = useAction();
  function settle(action: () => unknown) {
    draft.dismissConflict();
    act(() => Promise.resolve(action()));
  }
  return (
    <Modal
      title="Someone else has changed this flow"
      className="broad"
      onClose={draft.dismissConflict}
    >
      <p>
        Nothing of yours was saved. Red lines are only in theirs, and green ones only in yours.
        Close this to merge by hand.
      </p>
      <Diff before={theirs.source} after={draft.source} />
      <div className="buttons">
        <button className="button" onClick={() => settle(() => draft.adopt(theirs))}>
          Take theirs
        </button>
        <button className="button danger" onClick={() => settle(() => draft.save(theirs.etag))}>
          Save mine over theirs
        </button>
      </div>
    </Modal>
  );
}
