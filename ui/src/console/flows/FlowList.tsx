import { Plus } from "lucide-react";
import { Link, useNavigate } from "react-router";
import { useQuery } from "../api";
import { AskButton } from "../parts/Ask";
import { Body, Loaded, Page } from "../parts/layout";
import { Table } from "../parts/Table";

const idFrom = (name: string) =>
  name
    .normalize("NFKD")
    .toLowerCase()
    .replace(/\p{M}/gu, "")
    .match(/[a-z0-9]+/g)
    ?.join("-")
    .slice(0, 50) ?? "flow";

export function FlowList() {
  const navigate = useNavigate();
  const listed = useQuery("get", "/api/v1/flows");
  const agents = useQuery("get", "/api/v1/agents").data?.items ?? [];

  function create(name: string) {
    const id = idFrom(name);
    if (listed.data?.flows.some((flow) => flow.id === id))
      throw new Error(`There is a flow ${id} already. Choose another name.`);
    void navigate(`/flows/${id}?name=${encodeURIComponent(name)}`);
  }

  return (
    <Page
      title="Flows"
      actions={
        <AskButton
          needs="designer"
          name={
            <>
              <Plus size={16} /> New flow
            </>
          }
          look="primary"
          title="New flow"
          label="Name"
          verb="Create"
          action={create}
        />
      }
    >
      <Body>
        <Loaded query={listed}>
          {({ flows }) => (
            <Table
              rows={flows}
              empty="There are no flows yet. A flow asks visitors questions, one step at a time."
              columns={{
                Name: [
                  ({ name }) => name,
                  ({ id, name }) => <Link to={`/flows/${id}`}>{name}</Link>,
                ],
                Id: [({ id }) => id, ({ id }) => <code>{id}</code>],
                State: [null, (flow) => <VersionBadges {...flow} />],
                "Offered by": ({ id }) =>
                  agents
                    .filter(({ flows }) => flows.includes(id))
                    .map(({ name }) => name)
                    .join(", ") || null,
                Actions: [
                  null,
                  ({ id, publishedVersion }) =>
                    publishedVersion && <Link to={`/flows/${id}?view=Funnel`}>Funnel</Link>,
                ],
              }}
            />
          )}
        </Loaded>
      </Body>
    </Page>
  );
}

export function VersionBadges({
  publishedVersion,
  draftVersion,
}: {
  publishedVersion?: number | null;
  draftVersion?: number | null;
}) {
  return (
    <span className="badges">
      {publishedVersion && <span className="badge good">Published v{publishedVersion}</span>}
      {draftVersion && <span className="badge warning">Draft v{draftVersion}</span>}
    </span>
  );
}
