import { useCallback, useSyncExternalStore } from "react";

export function useMedia(query: string): boolean {
  const watch = useCallback(
    (onChange: () => void) => {
      const list = matchMedia(query);
      list.addEventListener("change", onChange);
      return () => list.removeEventListener("change", onChange);
    },
    [query],
  );
  return useSyncExternalStore(watch, () => matchMedia(query).matches);
}

export function useIsDark(theme: string | null | undefined): boolean {
  const preferred = useMedia("(prefers-color-scheme: dark)");
  return theme === "dark" || (theme !== "light" && preferred);
}
