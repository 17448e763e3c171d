import { useStickToBottom } from "use-stick-to-bottom";
import type { Transcript } from "../transcript";
import type { Message, Waiting } from "../types";
import { Bubble } from "./Bubble";
import { Notice } from "./Notice";

interface Props {
  transcript: Transcript;
  unsent: Message[];
  busy: boolean;
  onSend: (text: string) => void;
}

function describe({ kind, until }: Waiting): string {
  if (kind !== "timer" || !until) {
    return `Waiting for ${kind === "approval" ? "approval" : "an update"}. You can leave and come back.`;
  }
  const when = new Date(until).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return `This goes on at ${when}. You can leave and come back.`;
}

export function Messages({ transcript, unsent, busy, onSend }: Props) {
  const { scrollRef, contentRef } = useStickToBottom({ initial: "instant" });
  const { messages, delay, status, waiting } = transcript;
  const last = busy ? undefined : messages.at(-1);
  const asked = messages.find(({ turn, role }) => turn === last?.turn && role === "user");
  const retry = asked && last?.errorCode?.startsWith("model_") && (
    <button className="quiet" onClick={() => onSend(asked.content)}>
      Try again
    </button>
  );

  return (
    <div className="scroller" ref={scrollRef}>
      <div className="messages" ref={contentRef} role="log" aria-label="Conversation">
        {messages.map((message) =>
          message.role === "system" ? (
            <Notice key={message.id} kind="problem" action={message === last && retry}>
              {message.content}
            </Notice>
          ) : (
            <Bubble key={message.id} message={message} />
          ),
        )}
        {unsent.map((message) => (
          <Bubble key={message.id} message={message} unsent />
        ))}
        {delay && <Notice kind="waiting">{delay}</Notice>}
        {busy && !delay && !messages.some((message) => message.status === "streaming") && (
          <div className="typing" role="img" aria-label="Waiting for the answer">
            <i /> <i /> <i />
          </div>
        )}
        {!!last?.quickReplies?.length && (
          <div className="chips">
            {last.quickReplies.map((reply) => (
              <button key={reply} className="chip" onClick={() => onSend(reply)}>
                {reply}
              </button>
            ))}
          </div>
        )}
        {waiting && !busy && <Notice kind="waiting">{describe(waiting)}</Notice>}
        {status === "closed" && !busy && (
          <p className="divider">This conversation has closed. Write to carry on.</p>
        )}
      </div>
    </div>
  );
}
