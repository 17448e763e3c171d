import type { ReactNode } from "react";

interface Props {
  icon?: ReactNode;
  title: string;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Splash({ icon, title, actions, children }: Props) {
  return (
    <div className="splash">
      {icon}
      <h2>{title}</h2>
      {children && <p>{children}</p>}
      {actions}
    </div>
  );
}
