import { Link } from "react-router";
import { useQuery } from "../api";
import { Body, Loaded, Page } from "../parts/layout";
import { Table } from "../parts/Table";
import { NewFlow } from "./NewFlow";

export function FlowList() {
  const listed = useQuery("get", "/api/v1/flows");
  const agents = useQuery("get", "/api/v1/agents").data?.items ?? [];
  return (
    <Page title="Flows" actions={<NewFlow taken={listed.data?.flows.map(({ id }) => id) ?? []} />}>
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
