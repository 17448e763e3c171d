import { useEffect, useState } from "react";
import { fetchCatalog } from "../api";
import type { Catalog } from "../types";

const WHILE_WAITING_MS = 1500;
const WHEN_SETTLED_MS = 15000;

/** The public agents, refreshed often while a model is on its way or the server is not. */
export function useCatalog() {
  const [catalog, setCatalog] = useState<Catalog | null>(null);
  const [unreachable, setUnreachable] = useState(false);

  useEffect(() => {
    let timer: number;
    let wanted = true;
    async function refresh() {
      const latest = await fetchCatalog().catch(() => null);
      if (!wanted) return;
      if (latest) setCatalog(latest);
      setUnreachable(!latest);
      const settled = latest?.agents.every(({ model }) => model.state !== "preparing");
      timer = window.setTimeout(() => void refresh(), settled ? WHEN_SETTLED_MS : WHILE_WAITING_MS);
    }
    void refresh();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, []);

  return { catalog, unreachable };
}
