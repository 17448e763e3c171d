import { RotateCcw } from "lucide-react";
import { memo, useCallback, useState } from "react";
import type { Message } from "../../sdk";
import { Cards } from "./Cards";
import { CopyButton } from "./CopyButton";
import { Files } from "../Files";
import { IconButton } from "../IconButton";
import { Notice } from "../Notice";
import { PlainText, RichText } from "./RichText";
import { Sources } from "./Sources";

const REMARKS: Partial<Record<Message["status"], string>> = {
  stopped: "Stopped",
  truncated: "The model ended this answer early",
};

interface Props {
  message: Message;
  pending?: boolean;
  onRetry?: () => unknown;
}

export const MessageItem = memo(function MessageItem({ message, pending, onRetry }: Props) {
  const [openSource, setOpenSource] = useState<number | null>(null);
  const toggleSource = useCallback(
    (n: number) => setOpenSource((now) => (now === n ? null : n)),
    [],
  );
  const { role, format, content, status, citations, causes, cards } = message;
  const streaming = status === "streaming";

  if (role === "system") {
    const retry = onRetry && (
      <button className="button" onClick={onRetry}>
        Try again
      </button>
    );
    return (
      <Notice kind="problem" action={retry}>
        {content}
        {causes.map((cause) => (
          <small key={cause} className="cause">
            {cause}
          </small>
        ))}
      </Notice>
    );
  }
  const remarks = [...message.notices, ...causes, REMARKS[status]].filter(Boolean);
  return (
    <article
      className={`message ${role}`}
      aria-busy={pending || streaming}
      aria-label={role === "user" ? "You" : (message.agent ?? "Answer")}
    >
      {role === "user" && <Files message={message} />}
      {(content || (role === "assistant" && !cards.length)) && (
        <div className={`bubble ${role}`}>
          {format === "markdown" ? (
            <RichText
              text={content}
              streaming={streaming}
              byFlow={message.byFlow}
              citations={citations}
              onCite={toggleSource}
            />
          ) : (
            <PlainText text={content} />
          )}
          {remarks.map((remark) => (
            <small key={remark}>{remark}</small>
          ))}
        </div>
      )}
      {cards.length > 0 && <Cards message={message} />}
      {role === "assistant" && <Files message={message} />}
      <Sources citations={citations} open={openSource} onToggle={toggleSource} />
      {format === "markdown" && !streaming && !message.flow && (
        <div className="actions">
          {content && <CopyButton text={content} />}
          {onRetry && <IconButton icon={RotateCcw} label="Retry" size={15} onClick={onRetry} />}
        </div>
      )}
    </article>
  );
});
