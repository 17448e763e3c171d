import { useEffect, useState } from "react";
import type { Catalog, Client } from "../sdk";

const WHILE_WAITING_MS = 1500;
const WHEN_SETTLED_MS = 15_000;

/** Refreshed often while a model is on its way or the server is not. */
export function useCatalog(client: Client, wanted = true) {
  const [catalog, setCatalog] = useState<Catalog | null>(null);
  const [unreachable, setUnreachable] = useState(false);

  useEffect(() => {
    let timer: number;
    let current = wanted;
    async function refresh() {
      const latest = await client.catalog().catch(() => null);
      if (!current) return;
      if (latest) setCatalog(latest);
      setUnreachable(!latest);
      const models = latest && [latest.defaultModel, ...latest.agents.map(({ model }) => model)];
      const settled = models?.every((model) => model?.state !== "preparing");
      timer = window.setTimeout(() => void refresh(), settled ? WHEN_SETTLED_MS : WHILE_WAITING_MS);
    }
    if (wanted) void refresh();
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [client, wanted]);

  return { catalog, unreachable };
}
