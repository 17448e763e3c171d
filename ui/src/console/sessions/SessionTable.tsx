import { useState } from "react";
import type { Schemas } from "../../sdk";
import { counted, moment } from "../../shell/time";
import { FRESH, useQuery } from "../api";
import { PAGE_SIZE, Pager } from "../parts/controls";
import { ConversationLink } from "../parts/ConversationLink";
import { Loaded } from "../parts/layout";
import { type Column, Table } from "../parts/Table";
import { duration, Label, percent } from "../parts/values";

type Session = Schemas["SessionView"];
type Query = Record<string, string>;

const useSessions = (query: Query, skip = 0) =>
  useQuery(
    "get",
    "/api/system/chat-analytics/sessions",
    { params: { query: { ...query, skip, limit: PAGE_SIZE } } },
    FRESH,
  );

const opening = ({ firstUserMessage, erased }: Session) => (erased ? "(erased)" : firstUserMessage);
const labelled = (
  key: "outcome" | "intentLabel" | "goalAchieved" | "sentiment",
): Column<Session> => [(row) => row[key], (row) => <Label of={row[key]} />];

export function SessionTable({ query }: { query: Query }) {
  const [skip, setSkip] = useState(0);
  return (
    <Loaded query={useSessions(query, skip)}>
      {(rows) => (
        <>
          <Table
            rows={rows}
            empty="No session matches."
            columns={{
              Started: [(row) => row.startedAt, (row) => moment(row.startedAt)],
              "First message": [
                opening,
                (row) => (
                  <ConversationLink id={row.conversationId}>{opening(row)}</ConversationLink>
                ),
              ],
              Agent: (row) => row.agentId,
              Outcome: labelled("outcome"),
              Intent: labelled("intentLabel"),
              Confidence: [(row) => row.intentConfidence, (row) => percent(row.intentConfidence)],
              Goal: labelled("goalAchieved"),
              Sentiment: labelled("sentiment"),
              Turns: (row) => row.totalTurns,
              Duration: [(row) => row.durationMs, (row) => duration(row.durationMs)],
              Tokens: (row) => row.totalTokensIn + row.totalTokensOut,
              Persona: (row) => row.personaId,
              Model: (row) => row.llmInstanceId,
              Locale: (row) => row.locale,
              Device: (row) => row.deviceType,
              User: (row) => row.userId,
            }}
          />
          <Pager offset={skip} count={rows.length} onChange={setSkip} />
        </>
      )}
    </Loaded>
  );
}

/** The same, for a narrow column. */
export function SessionList({ query }: { query: Query }) {
  return (
    <Loaded query={useSessions(query)}>
      {(rows) => (
        <ul className="plain-list">
          {rows.map((row) => (
            <li key={row.conversationId}>
              <ConversationLink id={row.conversationId}>{opening(row)}</ConversationLink>
              <small className="line">
                {moment(row.startedAt)} · {counted(row.totalTurns, "turn")} · {row.deviceType}
              </small>
            </li>
          ))}
        </ul>
      )}
    </Loaded>
  );
}
