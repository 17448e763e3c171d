import type { Catalog, Payloads, ServerEvent, TurnRequest } from "./types";

const BASE = "api/v1";
const RETRY_MS = 1000;
const EVENT_TYPES: (keyof Payloads)[] = [
  "snapshot",
  "user-message",
  "agent-message",
  "reset",
  "process-status",
  "flow-step",
  "waiting",
  "resumed",
  "complete",
  "error",
  "title",
  "closed",
];

/** The server understood and said no, so asking again will not help. */
export class Refusal extends Error {}

async function call<T>(path: string, body?: object): Promise<T> {
  const response = await fetch(BASE + path, {
    method: body ? "POST" : "GET",
    headers: { "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
  });
  if (response.ok) return (await response.json()) as T;
  if (response.status >= 500) throw new Error(`HTTP ${response.status}`);
  const problem = (await response.json().catch(() => ({}))) as { detail?: string };
  throw new Refusal(problem.detail ?? `The request was refused (HTTP ${response.status}).`);
}

/** For requests that are safe to repeat: keeps trying while the server is away. */
async function persist<T>(request: () => Promise<T>): Promise<T> {
  for (;;) {
    try {
      return await request();
    } catch (error) {
      if (error instanceof Refusal) throw error;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

const pathOf = (conversation: string) => `/conversations/${encodeURIComponent(conversation)}`;

export const fetchCatalog = () => call<Catalog>("/catalog");

export async function createConversation(agentId: string): Promise<string> {
  const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
  // A browser that cannot tell its zone calls it Etc/Unknown.
  const timezone = timeZone === "Etc/Unknown" ? undefined : timeZone;
  const body = { agentId, locale: navigator.language.split("@")[0], timezone };
  return (await persist(() => call<{ id: string }>("/conversations", body))).id;
}

export async function sendTurn(conversation: string, request: TurnRequest): Promise<number> {
  const path = `${pathOf(conversation)}/${"flow" in request ? "flows" : "messages"}?wait=false`;
  return (await persist(() => call<{ turn: number }>(path, request))).turn;
}

export async function stopTurn(conversation: string, turn: number): Promise<void> {
  await persist(() => call(`${pathOf(conversation)}/stop`, { turn }));
}

export type Link = "live" | "reconnecting" | "gone";

export function subscribe(
  conversation: string,
  onEvent: (event: ServerEvent) => void,
  onLink: (link: Link) => void,
): () => void {
  let source: EventSource;
  let wanted = true;

  // EventSource resumes by itself after a dropped connection, but gives up on any error status.
  async function recover() {
    try {
      await persist(() => (wanted ? call(pathOf(conversation)) : Promise.resolve()));
      setTimeout(() => wanted && open(), RETRY_MS);
    } catch {
      if (wanted) onLink("gone");
    }
  }

  function open() {
    source = new EventSource(`${BASE}${pathOf(conversation)}/events`);
    source.addEventListener("open", () => onLink("live"));
    for (const type of EVENT_TYPES) {
      source.addEventListener(type, (event: Event) => {
        // A failed connection is also called "error", but carries no data.
        if (event instanceof MessageEvent) {
          onEvent({ type, payload: JSON.parse(event.data as string) as never });
        } else {
          onLink("reconnecting");
          if (source.readyState === EventSource.CLOSED) void recover();
        }
      });
    }
  }

  open();
  return () => {
    wanted = false;
    source.close();
  };
}
