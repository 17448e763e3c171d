import { Plus } from "lucide-react";
import { useState } from "react";
import { Body, Loaded, Page, Views } from "../parts/layout";
import { Table } from "../parts/Table";
import { useParameter } from "../parts/useParameter";
import { asText, Label } from "../parts/values";
import { DefinitionForm } from "./DefinitionForm";
import { Documents } from "./Documents";
import { ImportOperations } from "./ImportOperations";
import { type Definition, editorOf, type Kind, KINDS, useDefinitions } from "./kinds";
import { TryModel } from "./TryModel";
import { Only } from "../parts/roles";

export function Setup() {
  const [current, setCurrent] = useParameter("kind");
  const views = Object.fromEntries(
    Object.entries(KINDS).map(([name, kind]) => [name, <Definitions key={name} kind={kind} />]),
  );
  return (
    <Page title="Setup">
      <Views label="Kinds of definition" current={current} onChange={setCurrent} views={views} />
    </Page>
  );
}

const gist = (row: Definition) =>
  asText(
    [row.description, row.model, row.url, row.urlEnv, row.connection, row.command, row.flow].find(
      Boolean,
    ) ?? "",
  );

function Definitions({ kind }: { kind: Kind }) {
  const [editing, setEditing] = useState<Definition | "new">();
  const listed = useDefinitions(kind);
  return (
    <>
      <div className="toolbar">
        <small className="spacer">{kind.purpose}</small>
        <Only role={editorOf(kind)}>
          {kind.route === "connections" && (
            <ImportOperations kind={kind} connections={listed.data ?? []} />
          )}
          <button className="button primary" onClick={() => setEditing("new")}>
            <Plus size={16} /> New {kind.noun}
          </button>
        </Only>
      </div>
      <Body>
        <Loaded query={listed}>
          {(rows) => (
            <Table
              rows={rows}
              empty="There are none yet."
              columns={{
                Name: [
                  (row) => row.name ?? row.id,
                  (row) => (
                    <button className="link clipped" onClick={() => setEditing(row)}>
                      {row.name ?? row.id}
                    </button>
                  ),
                ],
                Id: [({ id }) => id, ({ id }) => <code>{id}</code>],
                About: [null, (row) => <span className="clipped">{gist(row)}</span>],
                State: [
                  null,
                  (row) => (
                    <span className="badges">
                      {[
                        row.enabled === false && "off",
                        row.public && "public",
                        row.default && "default",
                      ].map(
                        (state) => typeof state === "string" && <Label key={state} of={state} />,
                      )}
                    </span>
                  ),
                ],
                Version: ({ version }) => version,
                Actions: [
                  null,
                  ({ id }) =>
                    kind.route === "llm-instances" ? (
                      <Only role="admin">
                        <TryModel key={id} id={id} />
                      </Only>
                    ) : (
                      kind.route === "sites" && <Documents key={id} site={id} />
                    ),
                ],
              }}
            />
          )}
        </Loaded>
      </Body>
      {editing && (
        <DefinitionForm
          kind={kind}
          stored={editing === "new" ? undefined : editing}
          onClose={() => setEditing(undefined)}
        />
      )}
    </>
  );
}
