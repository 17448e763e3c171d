import type { ReactNode } from "react";
import { useQuery } from "../api";
import { Body, Card, Loaded } from "../parts/layout";

/** Shows its children only if sessions are recorded. */
export function Recorded({ children }: { children: ReactNode }) {
  return (
    <Loaded query={useQuery("get", "/api/system/chat-analytics/health")}>
      {({ enabled }) =>
        enabled ? (
          children
        ) : (
          <Body>
            <Card title="Analytics is off">
              <p>
                Conversations work as usual, but no session is recorded. Set{" "}
                <code>analytics.engine</code> to <code>mongodb</code> or <code>redis</code> in{" "}
                <code>settings.yaml</code>, and past conversations are recorded too.
              </p>
            </Card>
          </Body>
        )
      }
    </Loaded>
  );
}
