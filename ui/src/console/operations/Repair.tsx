import { toast } from "sonner";
import type { Schemas } from "../../sdk";
import { moment } from "../../shell/time";
import { about, api, operator, unwrap, useQuery } from "../api";
import { AskButton } from "../parts/Ask";
import { ConversationLink } from "../parts/ConversationLink";
import { Body, Card, Loaded, Page } from "../parts/layout";
import { Table } from "../parts/Table";
import { inWords, Label } from "../parts/values";

type Item = Schemas["RepairItem"];

const ACTIONS = ["retry", "resolve", "close"] as const;
const OF_A_CALL = {
  resolve: "Takes it off the list. Say how it was dealt with.",
  close: "Takes it off the list, and closes the conversation.",
};
const EFFECTS: Record<Item["kind"], Partial<Record<(typeof ACTIONS)[number], string>>> = {
  turn: OF_A_CALL,
  stuck: {
    retry: "Starts its workflow again from the last stored step. Nothing is lost.",
    resolve: "Gives up the turn that it is stuck on. The visitor is asked to write again.",
    close: "Gives up the turn that it is stuck on, and closes the conversation.",
  },
  webhook: {
    ...OF_A_CALL,
    retry:
      "Sends the same data once more, under the same idempotency key. The flow has moved on, and stays where it is.",
  },
  undo: {
    ...OF_A_CALL,
    retry:
      "Tries once more to take the step back, under the same idempotency key. Until that works, what the step did may still stand.",
  },
  tool: {
    ...OF_A_CALL,
    retry:
      "Runs the tool again, under the same idempotency key. Check first: it may have had its effect already.",
  },
};

export function Repair() {
  return (
    <Page title="Repair">
      <Body>
        <Card title="Needs attention">
          <Loaded query={useQuery("get", "/api/v1/repairs", {}, { refetchInterval: 10_000 })}>
            {({ repairs }) => (
              <Table
                rows={repairs}
                empty="No conversation is stuck, no turn, webhook or undo has failed, and every tool’s outcome is known."
                columns={{
                  Since: [({ since }) => since, ({ since }) => moment(since)],
                  Kind: [({ kind }) => kind, ({ kind }) => <Label of={kind} />],
                  What: [
                    ({ subject }) => subject,
                    ({ conversationId, subject }) => (
                      <ConversationLink id={conversationId}>{subject}</ConversationLink>
                    ),
                  ],
                  Cause: [null, ({ cause }) => <span className="wrapped">{cause}</span>],
                  Actions: [null, (item) => <Remedies key={item.id} item={item} />],
                }}
              />
            )}
          </Loaded>
        </Card>
        <Card title="What operators did">
          <Loaded query={useQuery("get", "/api/v1/operator-log")}>
            {({ entries }) => (
              <Table
                rows={entries}
                empty="Repairs, takeovers and moves will be listed here."
                columns={{
                  When: [
                    ({ at }) => at,
                    ({ at, conversationId }) => (
                      <ConversationLink id={conversationId}>{moment(at)}</ConversationLink>
                    ),
                  ],
                  Who: ({ by }) => by,
                  Action: ({ action, subject }) => `${inWords(action)} ${subject}`,
                  Note: [null, ({ note }) => <span className="wrapped">{note}</span>],
                  Result: [null, ({ result }) => <span className="wrapped">{result}</span>],
                }}
              />
            )}
          </Loaded>
        </Card>
      </Body>
    </Page>
  );
}

function Remedies({ item }: { item: Item }) {
  async function apply(action: (typeof ACTIONS)[number], note: string) {
    const { ok, detail } = await unwrap(
      api.POST("/api/v1/repairs/{id}", {
        ...about(item.id),
        body: { action, note, by: operator() },
      }),
    );
    if (!ok) throw new Error(`That did not work: ${detail}.`);
    toast.success(detail);
  }
  return (
    <div className="buttons">
      {ACTIONS.filter((action) => EFFECTS[item.kind][action]).map((action) => (
        <AskButton
          needs="operator"
          key={action}
          name={inWords(action)}
          title={`${inWords(action)} ${item.subject}`}
          verb={inWords(action)}
          label="Note"
          optional
          action={(note) => apply(action, note)}
        >
          <p>{EFFECTS[item.kind][action]}</p>
          {item.arguments != null && (
            <pre className="diff" tabIndex={0}>
              {JSON.stringify(item.arguments, null, 2)}
            </pre>
          )}
        </AskButton>
      ))}
    </div>
  );
}
