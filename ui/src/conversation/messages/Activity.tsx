import type { Conversation } from "../../sdk";
import { Notice } from "../Notice";

const LEAVE = "You can leave and come back.";

/** What is going on while no text is arriving. */
export function Activity({ progress }: Pick<Conversation, "progress">) {
  if (progress?.phase === "retrying") return <Notice kind="waiting">{progress.description}</Notice>;
  const { agent, invocationMessage, description } = progress ?? {};
  return (
    <div className="activity">
      <span className="dots" role="img" aria-label="Waiting for the answer">
        <i /> <i /> <i />
      </span>
      {/* Phases change too quickly to be read out. */}
      <span aria-live="off">
        {invocationMessage && <b>{invocationMessage}</b>}
        {[agent, description].filter(Boolean).join(" · ")}
      </span>
    </div>
  );
}

const AWAITED = { approval: "approval", suspension: "an update", person: "a person" };

export function Parked({ waiting, handoff }: Pick<Conversation, "waiting" | "handoff">) {
  if (handoff?.by)
    return (
      <p className="divider" role="status">
        You are talking to {handoff.by}.
      </p>
    );
  if (!waiting) return null;
  const { kind, until } = waiting;
  const when =
    until && new Date(until).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return (
    <Notice kind="waiting">
      {kind === "timer" ? `This goes on at ${when}.` : `Waiting for ${AWAITED[kind]}.`} {LEAVE}
    </Notice>
  );
}
