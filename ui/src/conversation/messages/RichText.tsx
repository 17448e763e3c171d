import { type ComponentType, useEffect, useState } from "react";
import type { MarkdownProps } from "../../markdown/Markdown";

let loaded: ComponentType<MarkdownProps> | undefined;

/** Markdown is most of the widget's weight, so it is fetched only once there is a use for it. */
export async function loadMarkdown(): Promise<void> {
  // If that fails, plain text does until the next message tries again.
  loaded ??= (await import("../../markdown/Markdown").catch(() => null))?.Markdown;
}

export function RichText(props: MarkdownProps) {
  const [Markdown, setMarkdown] = useState(() => loaded);
  useEffect(() => {
    if (!Markdown) void loadMarkdown().then(() => setMarkdown(() => loaded));
  }, [Markdown]);
  return Markdown ? <Markdown {...props} /> : <PlainText text={props.text} />;
}

export function PlainText({ text }: { text: string }) {
  return (
    <div className="text" dir="auto">
      {text}
    </div>
  );
}
