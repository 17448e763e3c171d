import type { ReactNode } from "react";
import { moment } from "../../shell/time";
import { LIVE, useQuery } from "../api";
import { Empty, Loaded, Page } from "../parts/layout";
import { useParameter } from "../parts/useParameter";
import { Label } from "../parts/values";
import { Watch } from "./Watch";

export function Inbox() {
  const [watched, watch] = useParameter("watch");
  const approvals = useQuery("get", "/api/v1/approvals", {}, LIVE);
  const handoffs = useQuery("get", "/api/v1/handoffs", {}, LIVE).data?.handoffs ?? [];
  const open =
    useQuery(
      "get",
      "/api/system/chat-analytics/sessions",
      { params: { query: { outcome: "IN_PROGRESS", limit: 30 } } },
      { refetchInterval: 5000 },
    ).data ?? [];

  const item = (key: string, id: string, title: string | null, details: ReactNode) => (
    <li key={key}>
      <button aria-current={id === watched} onClick={() => watch(id)}>
        <bdi>{title}</bdi>
        <small>{details}</small>
      </button>
    </li>
  );
  const group = (name: string, items: ReactNode[]) => (
    <section aria-label={name}>
      <h2>{name}</h2>
      {items.length ? <ul>{items}</ul> : <p className="hint">None.</p>}
    </section>
  );
  return (
    <Page title="Inbox">
      <Loaded query={approvals}>
        {({ approvals }) => (
          <div className="split">
            <div className="queue">
              {group(
                "Approvals",
                approvals.map((one) =>
                  item(
                    one.id,
                    one.conversationId,
                    one.request,
                    `${moment(one.createdAt)}${one.expiresAt ? ` · until ${moment(one.expiresAt)}` : ""}`,
                  ),
                ),
              )}
              {group(
                "With a person",
                handoffs.map((one) =>
                  item(
                    one.conversationId,
                    one.conversationId,
                    one.request || one.agent,
                    <>
                      <Label of={one.status} /> {one.by} {moment(one.since)}
                      {one.unanswered && one.by && " · needs a reply"}
                    </>,
                  ),
                ),
              )}
              {group(
                "Open conversations",
                open.map((one) =>
                  item(
                    one.conversationId,
                    one.conversationId,
                    one.firstUserMessage,
                    `${one.agentId ?? "Direct chat"} · ${moment(one.lastActivityAt)}`,
                  ),
                ),
              )}
            </div>
            {watched ? (
              <Watch
                key={watched}
                id={watched}
                approvals={approvals.filter(({ conversationId }) => conversationId === watched)}
              />
            ) : (
              <Empty>Choose a conversation to watch it live.</Empty>
            )}
          </div>
        )}
      </Loaded>
    </Page>
  );
}
