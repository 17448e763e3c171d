import { Download } from "lucide-react";
import { useState } from "react";
import { moment } from "../../shell/time";
import { FRESH, useQuery } from "../api";
import { ConversationLink } from "../parts/ConversationLink";
import { Body, Loaded } from "../parts/layout";
import { PAGE_SIZE, Pager, Unmask } from "../parts/controls";
import { Table } from "../parts/Table";
import { asText } from "../parts/values";

export function Submissions({ id }: { id: string }) {
  const [unmask, setUnmask] = useState(false);
  const [offset, setOffset] = useState(0);
  const listed = useQuery(
    "get",
    "/api/v1/flows/{id}/submissions",
    { params: { path: { id }, query: { unmask, offset, limit: PAGE_SIZE } } },
    FRESH,
  );
  return (
    <>
      <div className="toolbar">
        <Unmask value={unmask} onChange={setUnmask} />
        <span className="spacer" />
        <a className="button" href={`api/v1/flows/${id}/submissions.csv?unmask=${unmask}`}>
          <Download size={15} /> CSV
        </a>
      </div>
      <Body>
        <Loaded query={listed}>
          {({ submissions }) => {
            type Row = (typeof submissions)[number];
            const names = [...new Set(submissions.flatMap(({ slots }) => Object.keys(slots)))];
            const slotColumn =
              (name: string) =>
              ({ slots }: Row) =>
                name in slots ? asText(slots[name]) : null;
            return (
              <>
                <Table<Row>
                  rows={submissions}
                  empty="Nobody has finished this flow yet."
                  columns={{
                    "Submitted at": [
                      (row) => row.submittedAt,
                      (row) => (
                        <ConversationLink id={row.conversationId}>
                          {moment(row.submittedAt)}
                        </ConversationLink>
                      ),
                    ],
                    ...Object.fromEntries(names.map((name) => [name, slotColumn(name)])),
                    "Flow outcome": ({ outcome }) => outcome,
                    "Flow version": ({ version }) => version,
                  }}
                />
                <Pager offset={offset} count={submissions.length} onChange={setOffset} />
              </>
            );
          }}
        </Loaded>
      </Body>
    </>
  );
}
