import { useQuery as useCached } from "@tanstack/react-query";
import { Redo2, Undo2 } from "lucide-react";
import { useEffect, useMemo } from "react";
import { useParams } from "react-router";
import { IconButton } from "../../conversation/IconButton";
import { useAction, useQuery } from "../api";
import { useSchema } from "../forms/useSchema";
import { Loaded, Page, Views } from "../parts/layout";
import { useParameter } from "../parts/useParameter";
import { Backtest } from "./Backtest";
import { Design } from "./Design";
import { Conflict, Describe, Publish } from "./dialogs";
import { blankFlow } from "./editing/document";
import { StepTypesContext, stepTypesOf } from "./editing/stepTypes";
import { VersionBadges } from "./FlowList";
import { Funnel } from "./Funnel";
import { Submissions } from "./Submissions";
import { type Base, fetchHead, useDraft } from "./editing/useDraft";
import { Versions } from "./Versions";
import { YamlView } from "./YamlView";
import { useMay } from "../parts/roles";

export function Editor() {
  const { id = "" } = useParams();
  const [name] = useParameter("name", id);
  const head = useCached({
    queryKey: ["head", id],
    queryFn: () => fetchHead(id),
    staleTime: "static",
    gcTime: 0,
  });
  const { data: schema, error } = useSchema("flow");
  const types = useMemo(() => schema && stepTypesOf(schema), [schema]);
  return (
    <Loaded query={{ data: types, error }}>
      {(known) => (
        <StepTypesContext value={known}>
          <Loaded query={head}>
            {({ source, etag }) => (
              <Opened key={id} id={id} opened={{ source: source || blankFlow(name), etag }} />
            )}
          </Loaded>
        </StepTypesContext>
      )}
    </Loaded>
  );
}

function Opened({ id, opened }: { id: string; opened: Base }) {
  const draft = useDraft(id, opened);
  const [view, setView] = useParameter("view");
  const [act, working] = useAction();
  const entry = useQuery("get", "/api/v1/flows").data?.flows.find((flow) => flow.id === id);
  const designs = useMay("designer");
  const published = entry?.publishedVersion ?? undefined;
  const broken = draft.problems.some(({ warning }) => !warning);

  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
      const elsewhere = (event.target as Element).closest('[role="dialog"], .composer');
      const action =
        key === "s"
          ? () => act(() => draft.save())
          : key === "y" || (key === "z" && event.shiftKey)
            ? draft.redo
            : key === "z"
              ? draft.undo
              : undefined;
      if (elsewhere || !action || !designs) return;
      event.preventDefault();
      action();
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  });

  const actions = (
    <>
      {draft.dirty && <span className="badge">Not saved</span>}
      <VersionBadges {...entry} />
      <IconButton icon={Undo2} label="Undo" disabled={!draft.undo} onClick={draft.undo} />
      <IconButton icon={Redo2} label="Redo" disabled={!draft.redo} onClick={draft.redo} />
      <Describe draft={draft} />
      <button
        className="button"
        disabled={!draft.dirty || broken || working}
        onClick={() => act(() => draft.save())}
      >
        Save draft
      </button>
      <Publish
        draft={draft}
        published={published}
        disabled={broken || !(draft.dirty || entry?.draftVersion)}
      />
    </>
  );
  const measured = published && {
    Funnel: <Funnel id={id} published={published} />,
    ...(designs && { Backtest: <Backtest draft={draft} /> }),
    Submissions: <Submissions id={id} />,
  };
  return (
    <Page
      title={typeof draft.flow?.name === "string" ? draft.flow.name : id}
      actions={designs ? actions : <VersionBadges {...entry} />}
    >
      <Views
        label="Views of the flow"
        current={view}
        onChange={setView}
        views={{
          Design: <Design draft={draft} />,
          YAML: <YamlView draft={draft} />,
          ...measured,
          ...(entry && { Versions: <Versions draft={draft} entry={entry} /> }),
        }}
      />
      {draft.conflict && <Conflict draft={draft} theirs={draft.conflict} />}
    </Page>
  );
}
