import { Paperclip } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import type { Catalog } from "../sdk";
import type { ChatHandle } from "../sdk/react";
import { Avatar } from "./Avatar";
import { Composer } from "./composing/Composer";
import { Notice } from "./Notice";
import type { Party } from "./party";
import { loadMarkdown } from "./messages/RichText";
import { Splash } from "./Splash";
import { Thread } from "./Thread";
import { useAttachments } from "./composing/useAttachments";

interface Props {
  chat: ChatHandle;
  party: Party;
  catalog: Catalog;
  greeting?: string;
  /** Inside the composer, and under it. */
  controls?: ReactNode;
  footer?: ReactNode;
}

/** One conversation, as the chat page, the widget and the console's test chat all show it. */
export function Pane({ chat, party, catalog, greeting, controls, footer }: Props) {
  const attachments = useAttachments(catalog);
  const { conversation, busy, link, hasUnsent } = chat;
  const begun = busy || !!conversation?.messages.length;
  const last = conversation?.messages.at(-1);
  const question = conversation?.messages.findLast(({ role }) => role === "assistant")?.input;
  // A flow that is parked leaves the visitor to the agent, or to another flow.
  const inFlow = !!conversation?.flow && (!conversation.waiting || !!question);
  const writing = conversation?.messages.some(({ status }) => status === "streaming");
  const asks = inFlow && !conversation.handoff?.by;

  useEffect(() => void (begun && loadMarkdown()), [begun]);
  useEffect(() => {
    if (!hasUnsent) return;
    const warn = (event: Event) => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [hasUnsent]);

  const offersSome = !!last?.quickReplies.length;
  const mayStart = !inFlow && !busy && !offersSome && !conversation?.handoff;
  const flows = party.flows.length > 0 && mayStart && (
    <div className="chips">
      {party.flows.map(({ id, name }) => (
        <button key={id} className="chip" onClick={() => void chat.startFlow(id)}>
          {name}
        </button>
      ))}
    </div>
  );

  return (
    <div className="pane" {...(attachments.allowed && attachments.dropZone)}>
      {begun ? (
        <Thread chat={chat} party={party} />
      ) : chat.id && !conversation ? (
        <div className="skeleton" role="img" aria-label="Loading the conversation">
          <i /> <i /> <i />
        </div>
      ) : (
        <Splash icon={<Avatar {...party} />} title={greeting ?? "How can we help?"} actions={flows}>
          {party.description}
        </Splash>
      )}
      <div className="dock">
        {link === "reconnecting" && (
          <Notice kind="waiting">
            {navigator.onLine ? "Reconnecting." : "You are offline."} The conversation will pick up
            where it was.
          </Notice>
        )}
        {link !== "reconnecting" &&
          party.model &&
          party.model.state !== "ready" &&
          !conversation?.flow && (
            <Notice kind={party.model.state === "preparing" ? "waiting" : "note"}>
              <b>No model yet.</b> {party.model.detail}
            </Notice>
          )}
        {chat.error && <Notice kind="problem">{chat.error.message}</Notice>}
        {attachments.problem && <Notice kind="problem">{attachments.problem}</Notice>}
        {begun && flows}
        <Composer
          draftKey={`turnkeeper draft ${chat.id ?? party.id}`}
          placeholder={asks ? "Type your answer" : `Message ${party.name}`}
          expects={asks && !last?.input?.fields?.length ? last?.input?.type : undefined}
          maxChars={catalog.maxMessageChars}
          attachments={attachments}
          onSend={chat.send}
          onStop={busy && (!inFlow || writing) ? chat.stop : undefined}
          focusKey={hasUnsent ? chat.pending.length : null}
        >
          {controls}
        </Composer>
        {footer}
      </div>
      {attachments.dragging && (
        <div className="drop-cover">
          <Paperclip /> Drop files to attach them
        </div>
      )}
    </div>
  );
}
