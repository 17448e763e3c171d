import { CircleAlert, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  kind: "waiting" | "problem";
  children: ReactNode;
  action?: ReactNode;
}

export function Notice({ kind, children, action }: Props) {
  const Icon = kind === "waiting" ? LoaderCircle : CircleAlert;
  return (
    <div className={`notice ${kind}`} role={kind === "waiting" ? "status" : "alert"}>
      <Icon size={16} aria-hidden />
      <span>{children}</span>
      {action}
    </div>
  );
}
