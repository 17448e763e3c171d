import { STEADY, useQuery } from "../api";
import { Choice } from "../parts/Choice";
import { Body, Card, Loaded, Page, Views } from "../parts/layout";
import { Table } from "../parts/Table";
import { useParameter } from "../parts/useParameter";
import { duration, Label, percent } from "../parts/values";
import { SessionTable } from "../sessions/SessionTable";
import { Bars, Donut, Line } from "./charts";
import { Diagnostics } from "./Diagnostics";
import { PeriodChoice, useDays, usePeriod } from "./period";
import { Recorded } from "./Recorded";
import { useMay } from "../parts/roles";

export type Cohort = ReturnType<typeof usePeriod> & { agentId: string };

interface PanelProps {
  title: string;
  cohort: Cohort;
}

export function Analytics() {
  const [view, setView] = useParameter("view");
  const [agentId, setAgentId] = useParameter("agentId");
  const mayRead = useMay("viewer");
  const agents = useQuery("get", "/api/v1/agents", {}, { enabled: mayRead }).data?.items ?? [];
  const cohort = { ...usePeriod(), agentId };
  const filters = (
    <>
      {mayRead && (
        <Choice
          label="Agent"
          value={agentId}
          options={[["", "All agents"], ...agents.map(({ id, name }) => [id, name] as const)]}
          onChange={setAgentId}
        />
      )}
      <PeriodChoice />
    </>
  );
  const dashboard = (
    <Recorded>
      <Dashboard cohort={cohort} />
    </Recorded>
  );
  return (
    <Page title="Analytics" actions={filters}>
      <Views
        label="Analytics"
        current={view}
        onChange={setView}
        views={{
          Dashboard: dashboard,
          ...(mayRead && { Diagnostics: <Diagnostics cohort={cohort} /> }),
        }}
      />
    </Page>
  );
}

function Dashboard({ cohort }: { cohort: Cohort }) {
  const engine = useQuery("get", "/api/system/chat-analytics/health").data?.engine;
  const outcomes = useCounts(cohort, "outcome");
  return (
    <Body>
      <div className="cards glance">
        <Card title="Total chat sessions">
          <Loaded query={outcomes}>
            {(counts) => (
              <b className="big">
                {counts.reduce((sum, { count }) => sum + count, 0).toLocaleString()}
              </b>
            )}
          </Loaded>
        </Card>
        <Split title="Outcome distribution" cohort={cohort} by="outcome" as="donut" />
        <Split title="Sessions by agent" cohort={cohort} by="agentId" />
        <Card title="Analytics store">
          <b className="big small">{engine}</b>
        </Card>
      </div>
      <div className="cards">
        <Split title="Sessions by persona" cohort={cohort} by="personaId" />
        <Split title="Sessions by locale" cohort={cohort} by="locale" />
      </div>
      <div className="cards three">
        <Split title="Sessions by intent" cohort={cohort} by="intentLabel" as="donut" />
        <Split title="Goal achievement" cohort={cohort} by="goalAchieved" as="labels" />
        <Split title="Sentiment distribution" cohort={cohort} by="sentiment" as="donut" />
      </div>
      <Card title="Recent sessions">
        <div className="short">
          <SessionTable query={cohort} />
        </div>
      </Card>
      <div className="cards three">
        <Trend
          title="Goal-achievement rate"
          cohort={cohort}
          metric="goal_achievement_rate"
          format={percent}
        />
        <Trend
          title="Negative and frustrated sentiment"
          cohort={cohort}
          metric="negative_sentiment_rate"
          format={percent}
          colour="#e2543c"
        />
        <Trend
          title="Sessions per hour"
          cohort={cohort}
          metric="sessions"
          hourly
          colour="#3b82f6"
        />
      </div>
      <div className="cards">
        <Scorecard title="Scorecard by agent" cohort={cohort} dimension="agentId" />
        <Scorecard title="Scorecard by persona" cohort={cohort} dimension="personaId" />
      </div>
    </Body>
  );
}

const useCounts = (cohort: Cohort, by: string) =>
  useQuery(
    "get",
    "/api/system/chat-analytics/aggregate",
    { params: { query: { ...cohort, by } } },
    STEADY,
  );

function Split({ title, cohort, by, as }: PanelProps & { by: string; as?: "donut" | "labels" }) {
  const [days] = useDays();
  const linkTo = (key: string) =>
    `/sessions?${new URLSearchParams({ days, ...(cohort.agentId && { agentId: cohort.agentId }), [by]: key })}`;
  return (
    <Card title={title}>
      <Loaded query={useCounts(cohort, by)}>
        {(counts) =>
          as === "donut" ? (
            <Donut counts={counts} linkTo={linkTo} />
          ) : (
            <Bars counts={counts} linkTo={linkTo} labels={as === "labels"} />
          )
        }
      </Loaded>
    </Card>
  );
}

function Trend({
  title,
  cohort,
  metric,
  hourly,
  format,
  colour,
}: PanelProps & {
  metric: string;
  hourly?: boolean;
  format?: (value: number) => string;
  colour?: string;
}) {
  const [days] = useDays();
  const interval = hourly || days === "1" ? "hour" : "day";
  const series = useQuery(
    "get",
    "/api/system/chat-analytics/timeseries",
    { params: { query: { ...cohort, metric, interval } } },
    STEADY,
  );
  const name = (bucket: string) =>
    new Date(bucket).toLocaleString([], {
      month: "short",
      day: "numeric",
      hour: interval === "hour" ? "numeric" : undefined,
    });
  return (
    <Card title={title}>
      <Loaded query={series}>
        {(points) => (
          <Line
            name={title}
            colour={colour}
            format={format && ((value) => format(value))}
            points={points.map(({ bucket, value }) => ({ x: name(bucket), y: value }))}
          />
        )}
      </Loaded>
    </Card>
  );
}

function Scorecard({ title, cohort, dimension }: PanelProps & { dimension: string }) {
  const scores = useQuery(
    "get",
    "/api/system/chat-analytics/scorecard",
    { params: { query: { ...cohort, dimension } } },
    STEADY,
  );
  return (
    <Card title={title}>
      <Loaded query={scores}>
        {(rows) => (
          <Table
            rows={rows}
            empty="Nothing in this period."
            columns={{
              Name: ({ key }) => key ?? "None",
              Sessions: ({ sessions }) => sessions,
              Goal: [(row) => row.goalAchievedRate, (row) => percent(row.goalAchievedRate)],
              Negative: [(row) => row.negativeRate, (row) => percent(row.negativeRate)],
              Duration: [(row) => row.avgDurationMs, (row) => duration(row.avgDurationMs)],
              "Top intent": [(row) => row.topIntent, (row) => <Label of={row.topIntent} />],
            }}
          />
        )}
      </Loaded>
    </Card>
  );
}
