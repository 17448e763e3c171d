import { CircleAlert, Info, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";

const ICONS = { problem: CircleAlert, waiting: LoaderCircle, note: Info };

interface Props {
  kind: keyof typeof ICONS;
  action?: ReactNode;
  children: ReactNode;
}

export function Notice({ kind, action, children }: Props) {
  const Icon = ICONS[kind];
  return (
    <div className={`notice ${kind}`} role={kind === "problem" ? "alert" : "status"}>
      <Icon size={16} className={kind === "waiting" ? "spin" : undefined} />
      <span>{children}</span>
      {action}
    </div>
  );
}
