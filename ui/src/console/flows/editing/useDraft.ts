import { useEffect, useMemo, useReducer, useState } from "react";
import type { Document } from "yaml";
import { rememberedInTab } from "../../../conversation/storage";
import { type Schemas, TurnkeeperError } from "../../../sdk";
import { about, api, STEADY, unchanged, unwrap, useQuery } from "../../api";
import { edited, read } from "./document";

export type Draft = ReturnType<typeof useDraft>;
export interface Base {
  source: string;
  etag: string;
}

export const UNSAVED = "none";
const TYPING_MS = 1000;

interface Steps {
  past: string[];
  source: string;
  future: string[];
  /** Edits of one field in quick succession are undone together. */
  field?: string;
  at?: number;
}
type Move = "undo" | "redo" | { source: string; field?: string; at: number };

function step(state: Steps, move: Move): Steps {
  const { past, source, future } = state;
  if (move === "undo")
    return past.length
      ? { past: past.slice(0, -1), source: past.at(-1) ?? "", future: [source, ...future] }
      : state;
  if (move === "redo")
    return future.length
      ? { past: [...past, source], source: future[0] ?? "", future: future.slice(1) }
      : state;
  if (move.source === source) return state;
  const typingOn =
    move.field && move.field === state.field && move.at - (state.at ?? 0) < TYPING_MS;
  return { ...move, past: typingOn ? past : [...past.slice(-200), source], future: [] };
}

const keyOf = (id: string) => `flow ${id}`;

/** Has the editor open a new flow with this text. */
export const keepUnsaved = (id: string, source: string) =>
  rememberedInTab.set(keyOf(id), JSON.stringify({ base: { source, etag: UNSAVED }, source }));

/** The text being edited. Until it is saved it is kept in this tab, with the etag that it began from. */
export function useDraft(id: string, opened: Base) {
  const key = keyOf(id);
  const [kept] = useState(
    () => JSON.parse(rememberedInTab.get(key) ?? "null") as { base: Base; source: string } | null,
  );
  const [base, setBase] = useState(kept?.base ?? opened);
  const [{ source, past, future }, move] = useReducer(step, {
    past: [],
    source: kept?.source ?? opened.source,
    future: [],
  });
  const [conflict, setConflict] = useState<Base>();
  const dirty = source !== base.source || base.etag === UNSAVED;
  useEffect(
    () => rememberedInTab.set(key, dirty ? JSON.stringify({ base, source }) : null),
    [key, dirty, base, source],
  );

  const [settled, setSettled] = useState(source);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(source), 250);
    return () => clearTimeout(timer);
  }, [source]);
  const checked = useQuery(
    "post",
    "/api/v1/flows/{id}/check",
    { ...about(id), body: { source: settled } },
    STEADY,
  );
  const replace = (changed: string, field?: string) =>
    move({ source: changed, field, at: Date.now() });

  async function guarded(
    write: Promise<{ data?: Schemas["FlowDetail"]; error?: unknown; response: Response }>,
  ) {
    try {
      const saved = await unwrap(write);
      setBase(saved);
      return saved;
    } catch (error) {
      if (error instanceof TurnkeeperError && error.code === "edit_conflict")
        setConflict(await fetchHead(id));
      throw error;
    }
  }

  /** Returns the etag of what is now on the server. */
  async function save(over = base.etag): Promise<string> {
    if (!dirty && over === base.etag) return over;
    return (
      await guarded(api.PUT("/api/v1/flows/{id}", { ...unchanged(id, over), body: { source } }))
    ).etag;
  }

  function adopt(head: Base) {
    setBase(head);
    replace(head.source);
  }

  return {
    id,
    source,
    flow: useMemo(() => read(source), [source]),
    problems: checked.data?.problems ?? [],
    dirty,
    isNew: base.etag === UNSAVED,
    conflict,
    dismissConflict: () => setConflict(undefined),
    replace,
    edit: (change: (document: Document) => void, field?: string) =>
      replace(edited(source, change), field),
    undo: past.length ? () => move("undo") : undefined,
    redo: future.length ? () => move("redo") : undefined,
    adopt,
    save,
    publish: async () =>
      guarded(api.POST("/api/v1/flows/{id}/publish", unchanged(id, await save()))),
    rollBack: async (version: number) =>
      adopt(
        await guarded(
          api.POST("/api/v1/flows/{id}/rollback", {
            ...unchanged(id, base.etag),
            body: { version },
          }),
        ),
      ),
    discard: async () => {
      await unwrap(api.DELETE("/api/v1/flows/{id}/draft", unchanged(id, base.etag)));
      adopt(await fetchHead(id));
    },
  };
}

/** The draft if there is one, else what is published. */
export async function fetchHead(id: string): Promise<Base> {
  try {
    const shown = await unwrap(api.GET("/api/v1/flows/{id}", about(id)));
    if (!shown.draftVersion || shown.draftVersion === shown.version) return shown;
    const draft = await unwrap(
      api.GET("/api/v1/flows/{id}", {
        params: { path: { id }, query: { version: shown.draftVersion } },
      }),
    );
    // The earlier etag, so that a change between the two requests is a conflict and not a loss.
    return { source: draft.source, etag: shown.etag };
  } catch (error) {
    if (error instanceof TurnkeeperError && error.status === 404)
      return { source: "", etag: UNSAVED };
    throw error;
  }
}
