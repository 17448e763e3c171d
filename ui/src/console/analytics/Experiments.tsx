import { Link } from "react-router";
import { toast } from "sonner";
import type { Schemas } from "../../sdk";
import { api, unwrap, useQuery } from "../api";
import { AskButton } from "../parts/Ask";
import { Body, Card, Empty, Loaded, Page } from "../parts/layout";
import { Table } from "../parts/Table";
import { inWords, percent } from "../parts/values";
import { Recorded } from "./Recorded";

const points = (share: number) => `${share > 0 ? "+" : ""}${(share * 100).toFixed(1)}`;

export function Experiments() {
  const listed = useQuery("get", "/api/v1/experiments");
  return (
    <Page
      title="Experiments"
      actions={
        <Link className="button" to="/setup?kind=Experiments">
          Edit experiments
        </Link>
      }
    >
      <Recorded>
        <Body>
          <Loaded query={listed}>
            {({ items }) =>
              items.length ? (
                items.map((one) => <Standing key={one.id} experiment={one} />)
              ) : (
                <Empty>
                  There are none yet. An experiment splits visitors between variants of a flow, or
                  of one step.
                </Empty>
              )
            }
          </Loaded>
        </Body>
      </Recorded>
    </Page>
  );
}

function Standing({
  experiment: { id, name, flow, node, winner },
}: {
  experiment: Schemas["ExperimentView"];
}) {
  const params = { path: { key: id } };
  const judged = useQuery("get", "/api/system/chat-analytics/experiment/{key}/significance", {
    params,
  });
  const leader = judged.data?.winner;

  async function promote() {
    const { promoted, detail } = await unwrap(
      api.POST("/api/system/chat-analytics/experiment/{key}/promote", { params }),
    );
    if (!promoted) throw new Error(detail);
    toast.success(`Everyone now gets ${leader}.`);
  }

  const action = winner ? (
    <span className="badge good">{winner} is promoted</span>
  ) : (
    <AskButton
      needs="designer"
      name="Promote the winner"
      disabled={!leader}
      title={`Give everyone ${leader}?`}
      verb="Promote"
      action={promote}
    >
      <p>New conversations get that variant, and the experiment stops counting.</p>
    </AskButton>
  );
  return (
    <Card title={name ?? id} actions={action}>
      <Loaded query={judged}>
        {({ detail, metric, confidence, variants, comparisons }) => {
          const against = (label: string) => comparisons.find((one) => one.label === label);
          return (
            <>
              <p>
                {detail}{" "}
                <small className="line">
                  {inWords(metric)} of <Link to={`/flows/${flow}`}>{flow}</Link>
                  {node && `, among those who reached ${node}`}
                </small>
              </p>
              <Table
                rows={variants}
                empty=""
                columns={{
                  Variant: [
                    null,
                    ({ label }) => (
                      <Link
                        to={`/sessions?${new URLSearchParams({ experimentKey: id, variantLabel: label, days: "90" })}`}
                      >
                        {label}
                      </Link>
                    ),
                  ],
                  Sessions: ({ sessions }) => sessions,
                  Rate: [({ rate }) => rate, ({ rate }) => percent(rate, 1)],
                  [`${percent(confidence)} interval`]: [null, (arm) => <Interval {...arm} />],
                  "Points against the control": [
                    null,
                    ({ label }) => {
                      const found = against(label);
                      return found
                        ? `${points(found.difference)} (${found.interval.map(points).join(" to ")})`
                        : "–";
                    },
                  ],
                  p: ({ label }) => against(label)?.pValue.toPrecision(2),
                }}
              />
            </>
          );
        }}
      </Loaded>
    </Card>
  );
}

function Interval({ interval, rate }: { interval: number[] | null; rate: number | null }) {
  if (!interval) return "–";
  const [low = 0, high = 0] = interval;
  return (
    <div className="interval">
      <div>
        <i style={{ left: percent(low, 1), width: percent(high - low, 1) }} />
        <b style={{ left: percent(rate, 1) }} />
      </div>
      {percent(low)} to {percent(high)}
    </div>
  );
}
