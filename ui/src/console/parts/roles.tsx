// The console offers only what the server would allow.

import type { ReactNode } from "react";
import type { Schemas } from "../../sdk";
import { useShell } from "../../shell/Shell";

export type Role = NonNullable<Schemas["Session"]["role"]>;

export const useMay = (role: Role) => useShell().session.actsAs?.includes(role) ?? false;

export function Only({ role, children }: { role: Role; children: ReactNode }) {
  return useMay(role) ? children : null;
}
