import { createContext, type ReactNode, useContext, useEffect, useMemo, useState } from "react";
import { remembered } from "../conversation/storage";
import { SurroundingsContext } from "../conversation/surroundings";
import { useIsDark } from "../conversation/useMedia";
import { client } from "./client";
import { type Session, useSession } from "./useSession";

const ShellContext = createContext<{ session: Session; toggleTheme: () => void } | null>(null);

export const useShell = () => useContext(ShellContext)!;

/** The theme and the admin's session, which the chat page and the console share. */
export function Shell({ children }: { children: ReactNode }) {
  const [theme, setTheme] = useState(() => remembered.get("theme"));
  const dark = useIsDark(theme);
  const session = useSession();
  const surroundings = useMemo(() => ({ client, dark }), [dark]);

  useEffect(() => {
    document.documentElement.dataset.theme = theme ?? "auto";
    remembered.set("theme", theme);
  }, [theme]);
  useEffect(() => {
    const follow = ({ key, newValue }: StorageEvent) => key === "theme" && setTheme(newValue);
    addEventListener("storage", follow);
    return () => removeEventListener("storage", follow);
  }, []);

  return (
    <ShellContext value={{ session, toggleTheme: () => setTheme(dark ? "light" : "dark") }}>
      <SurroundingsContext value={surroundings}>{session.known && children}</SurroundingsContext>
    </ShellContext>
  );
}
