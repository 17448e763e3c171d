import type { Schemas } from "../../sdk";
import { about, api, operator, unwrap, useAction } from "../api";
import { AskButton } from "../parts/Ask";

export function Decide({ approval: { id } }: { approval: Schemas["WaitView"] }) {
  const [act, working] = useAction();
  const decide = (decision: "approve" | "reject", comment?: string) =>
    unwrap(
      api.POST("/api/v1/approvals/{id}", {
        ...about(id),
        body: { decision, by: operator(), comment: comment || null },
      }),
    );
  return (
    <>
      <AskButton
        name="Reject"
        title="Reject this?"
        label="Comment"
        optional
        verb="Reject"
        action={(comment) => decide("reject", comment)}
      />
      <button
        className="button primary"
        disabled={working}
        onClick={() => act(() => decide("approve"))}
      >
        Approve
      </button>
    </>
  );
}
