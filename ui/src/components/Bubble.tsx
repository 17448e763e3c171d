import { memo } from "react";
import Markdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";
import type { Message } from "../types";
import { Source } from "./Source";

const REMARKS: Partial<Record<Message["status"], string>> = {
  stopped: "Stopped",
  truncated: "The model ended this answer early",
};

const PARTS: Components = {
  a: ({ href, children }) => (
    <a href={href} target="_blank" rel="noreferrer">
      {children}
    </a>
  ),
  // Loading an address that a model chose would tell its owner about the conversation.
  img: ({ src, alt }) => (
    <a href={src} target="_blank" rel="noreferrer">
      {alt || "Image"}
    </a>
  ),
};

export const Bubble = memo(function Bubble({
  message,
  unsent,
}: {
  message: Message;
  unsent?: boolean;
}) {
  const { role, format, content, status } = message;
  return (
    <article className={`bubble ${role}`} aria-busy={unsent || status === "streaming"}>
      <div className={format} dir="auto">
        {format === "markdown" ? (
          <Markdown remarkPlugins={[remarkGfm]} components={PARTS}>
            {content}
          </Markdown>
        ) : (
          content
        )}
      </div>
      {message.citations?.map((citation) => (
        <Source key={citation.number} citation={citation} />
      ))}
      {message.notices?.map((notice) => (
        <small key={notice}>{notice}</small>
      ))}
      {REMARKS[status] && <small>{REMARKS[status]}</small>}
    </article>
  );
});
