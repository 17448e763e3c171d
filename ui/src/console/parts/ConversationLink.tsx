import type { ReactNode } from "react";
import { useParameter } from "./useParameter";
import { useMay } from "./roles";

/** A conversation opens in a sheet over whichever page names it. */
export const useOpenConversation = () => useParameter("conversation");

export function ConversationLink({ id, children }: { id: string; children?: ReactNode }) {
  const [, open] = useOpenConversation();
  if (!useMay("viewer")) return <code>{id.slice(-8)}</code>;
  return (
    <button type="button" className="link clipped" onClick={() => open(id)}>
      {children || <code>{id.slice(-8)}</code>}
    </button>
  );
}
