// Sending one turn, and following it to its end.

import { type Api, backOff, guarded, mayPass, newId, unwrap } from "./http.js";
import { readEvents, STREAMING } from "./sse.js";
import type { ServerEvent, TurnRequest } from "./types.js";

// With the back-off, about half a minute.
const ATTEMPTS = 10;

/** A refusal or a lost connection is an `error` too, with the Error as its payload. */
export type StreamEvent = ServerEvent | { type: "error"; payload: Error };

export interface StreamHandle {
  /** Disconnects. The answer goes on being written: `client.stop` ends it. */
  abort: () => void;
  /** Rejects only if neither `complete` nor the server's `error` could be delivered. */
  done: Promise<void>;
}

export function postTurn<Options extends object>(
  api: Api,
  id: string,
  request: TurnRequest,
  wait: boolean,
  options: Options,
) {
  const params = { path: { id }, query: { wait } };
  if ("flow" in request) {
    return api.POST("/api/v1/conversations/{id}/flows", { ...options, params, body: request });
  }
  const { files = [], ...body } = request;
  const asForm = () => {
    const form = new FormData();
    // As a Blob, because a text part would have its line endings rewritten.
    form.set("text", new Blob([body.text]));
    if (body.id) form.set("id", body.id);
    if (body.replyTo) form.set("replyTo", body.replyTo);
    for (const file of files) form.append("files", file);
    return form;
  };
  const encoding = files.length ? { bodySerializer: asForm } : {};
  return api.POST("/api/v1/conversations/{id}/messages", { ...options, ...encoding, params, body });
}

export function streamTurn(
  api: Api,
  conversation: () => Promise<string>,
  request: TurnRequest,
  onEvent: (event: StreamEvent) => void,
): StreamHandle {
  const controller = new AbortController();
  const { signal } = controller;
  const tell = (event: StreamEvent) => signal.aborted || guarded(() => onEvent(event));
  const [turn, telling] = [{ ...request, id: request.id ?? newId() }, new Telling(tell)];

  async function follow() {
    const id = await conversation();
    for (let failures = 0; !signal.aborted; failures++) {
      try {
        const body = await unwrap(postTurn(api, id, turn, true, { ...STREAMING, signal }));
        telling.beginAgain();
        await readEvents(body, (event) => {
          if (event.type !== "conversation") failures = 0;
          telling.take(event);
        });
      } catch (error) {
        if (!mayPass(error) && !signal.aborted) throw error;
      }
      if (telling.ended) return void tell({ type: "close", payload: {} });
      if (failures + 1 >= ATTEMPTS) throw new Error("The connection to Turnkeeper was lost.");
      await backOff(failures, signal);
    }
  }

  const done = follow().catch((error: Error) => {
    if (signal.aborted) return;
    tell({ type: "error", payload: error });
    throw error;
  });
  // A caller who handles the event need not also handle the promise.
  done.catch(() => undefined);
  return { abort: () => controller.abort(), done };
}

/** A new connection tells the turn from its start. This passes on only what is news. */
class Telling {
  ended = false;
  private readonly told = new Map<string, string>();
  private readonly once = new Set<string>();
  private heard = new Map<string, string>();

  constructor(private readonly tell: (event: ServerEvent) => void) {}

  beginAgain(): void {
    this.heard = new Map();
  }

  take(event: ServerEvent): void {
    if (event.type === "close") return;
    this.ended ||= event.type === "complete" || event.type === "error";
    if (event.type === "reset") return this.withdraw(event.payload.id);
    if (event.type === "agent-message" && !event.payload.isFinal) {
      const { id, delta } = event.payload;
      const whole = (this.heard.get(id) ?? "") + delta;
      const told = this.told.get(id) ?? "";
      this.heard.set(id, whole);
      if (told.startsWith(whole)) return;
      if (!whole.startsWith(told)) this.tell({ type: "reset", payload: { id } });
      this.told.set(id, whole);
      const news = whole.startsWith(told) ? whole.slice(told.length) : whole;
      return this.tell({ ...event, payload: { ...event.payload, delta: news } });
    }
    if (event.type === "agent-message") this.takeBackExcess(event.payload);
    const key = onceOnlyKey(event);
    if (key && this.once.has(key)) return;
    if (key) this.once.add(key);
    this.tell(event);
  }

  /** The stored answer can be shorter than what an abandoned attempt had streamed. */
  private takeBackExcess({ id, turn, agent }: { id: string; turn: number; agent: string | null }) {
    const delta = this.heard.get(id) ?? "";
    if (delta === (this.told.get(id) ?? "")) return;
    this.withdraw(id);
    this.take({
      type: "agent-message",
      payload: { id, turn, agent: agent ?? "", delta, isFinal: false },
    });
  }

  private withdraw(id: string): void {
    this.heard.delete(id);
    this.once.delete(`agent-message ${id}`);
    if (this.told.delete(id)) this.tell({ type: "reset", payload: { id } });
  }
}

function onceOnlyKey({ type, payload }: ServerEvent): string | null {
  switch (type) {
    case "conversation":
    case "team-start":
    case "summary":
      return type;
    case "agent-invoked":
      return `${type} ${payload.agentName}`;
    case "tool-invoked":
    case "tool-result":
      return `${type} ${payload.callId}`;
    case "user-message":
    case "agent-message":
      return `${type} ${payload.id}`;
    default:
      return null;
  }
}
