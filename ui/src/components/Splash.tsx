import type { ReactNode } from "react";
import mark from "../mark.svg";

interface Props {
  title: string;
  children?: ReactNode;
  actions?: ReactNode;
}

export function Splash({ title, children, actions }: Props) {
  return (
    <section className="splash">
      <img src={mark} alt="" width={52} height={52} />
      <h2>{title}</h2>
      <p>{children}</p>
      {actions}
    </section>
  );
}
