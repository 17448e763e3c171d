import { useState } from "react";
import { useNavigate } from "react-router";
import { toast } from "sonner";
import type { Schemas } from "../../sdk";
import { counted, moment } from "../../shell/time";
import { about, api, operator, unchanged, unwrap, useAction, useQuery } from "../api";
import { AskButton } from "../parts/Ask";
import { Choice } from "../parts/Choice";
import { ConversationLink } from "../parts/ConversationLink";
import { Diff } from "../parts/Diff";
import { Body, Card, Empty, Loaded } from "../parts/layout";
import { Table } from "../parts/Table";
import { Label } from "../parts/values";
import { useVersion } from "./dialogs";
import type { Draft } from "./editing/useDraft";
import { Only } from "../parts/roles";

export function Versions({ draft, entry }: { draft: Draft; entry: Schemas["FlowEntry"] }) {
  const { id } = draft;
  const navigate = useNavigate();
  const versions = useQuery("get", "/api/v1/flows/{id}/versions", about(id)).data?.versions ?? [];
  const [[from, to], setPair] = useState([
    String(entry.publishedVersion ?? entry.draftVersion),
    "",
  ]);
  const [before, after] = [
    useVersion(id, +(from ?? "")).data?.source,
    useVersion(id, +(to ?? "")).data?.source,
  ];
  const options = versions.map(({ version }) => [String(version), `Version ${version}`] as const);

  async function remove() {
    await unwrap(api.DELETE("/api/v1/flows/{id}", unchanged(id, entry.etag)));
    await navigate("/flows");
  }

  function action({ version, published, draft: isDraft }: Schemas["VersionEntry"]) {
    if (published || (isDraft && !entry.publishedVersion)) return null;
    return isDraft ? (
      <AskButton
        needs="designer"
        name="Discard"
        title="Discard the draft?"
        verb="Discard"
        action={draft.discard}
      >
        <p>The editor goes back to the published version.</p>
      </AskButton>
    ) : (
      <AskButton
        needs="designer"
        name="Roll back"
        title={`Roll back to version ${version}?`}
        verb="Roll back"
        action={() => draft.rollBack(version)}
      >
        <p>Its content is published as a new version, in place of any draft.</p>
      </AskButton>
    );
  }

  return (
    <Body>
      <div className="cards">
        <Card
          title="Versions"
          actions={
            <AskButton
              needs="designer"
              name="Remove flow"
              title="Remove this flow?"
              verb="Remove"
              action={remove}
            >
              <p>Conversations that are in it finish, and its submissions stay.</p>
            </AskButton>
          }
        >
          <Table
            rows={versions}
            empty=""
            columns={{
              Version: ({ version }) => version,
              Saved: [null, ({ createdAt }) => moment(createdAt)],
              State: [
                null,
                ({ published, draft }) => (
                  <Label of={published ? "published" : draft ? "draft" : null} />
                ),
              ],
              Actions: [null, action],
            }}
          />
        </Card>
        <Only role="designer">{entry.publishedVersion && <InFlight id={id} />}</Only>
        <Card
          title="Compare"
          wide
          actions={
            <>
              <Choice
                label="From"
                value={from ?? ""}
                options={options}
                onChange={(version) => setPair([version, to ?? ""])}
              />{" "}
              to
              <Choice
                label="To"
                value={to ?? ""}
                options={[["", "The editor"], ...options]}
                onChange={(version) => setPair([from ?? "", version])}
              />
            </>
          }
        >
          <Diff before={before ?? ""} after={to ? (after ?? "") : draft.source} />
        </Card>
      </div>
    </Body>
  );
}

function InFlight({ id }: { id: string }) {
  const [act, working] = useAction();
  const preview = useQuery("post", "/api/v1/flows/{id}/move", {
    ...about(id),
    body: { dryRun: true },
  });
  const movable = preview.data?.moved ?? 0;

  async function move() {
    const { moved, version } = await unwrap(
      api.POST("/api/v1/flows/{id}/move", { ...about(id), body: { by: operator() } }),
    );
    toast.success(`${counted(moved, "conversation")} moved to version ${version}.`);
  }

  const button = movable > 0 && (
    <button className="button primary" disabled={working} onClick={() => act(move)}>
      Move {movable} to version {preview.data?.version}
    </button>
  );
  return (
    <Card title="In flight on older versions" actions={button}>
      <Loaded query={preview}>
        {({ staying }) =>
          movable + staying.length === 0 ? (
            <Empty>Every open conversation is on the published version.</Empty>
          ) : (
            <Table
              rows={staying}
              empty="All of them can move. Their visitors will notice nothing."
              columns={{
                "Cannot move": [
                  null,
                  ({ conversationId }) => <ConversationLink id={conversationId} />,
                ],
                Version: ({ version }) => version,
                Why: ({ reason }) => reason,
              }}
            />
          )
        }
      </Loaded>
    </Card>
  );
}
