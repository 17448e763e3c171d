import createFetchClient, { type Client as FetchClient } from "openapi-fetch";
import type { paths } from "./schema.js";
import type { Schemas } from "./types.js";

export interface ClientOptions {
  /** Where Turnkeeper is. By default, this page's origin. */
  baseUrl?: string;
  /** An API key. Never put one in a page that visitors load. */
  key?: string;
  /** A JWT that your server signed, to say who the visitor is. */
  identity?: string | (() => string | undefined | Promise<string | undefined>);
  /** Act as whoever is signed in to Turnkeeper in this browser. Only on its own origin. */
  session?: boolean;
  /** Let go of connections while the tab is hidden. Over HTTP/1.1 a browser has six for all tabs. */
  pauseWhenHidden?: boolean;
}

/** The server answered with a problem. Branch on `code`, and show `message`. */
export class TurnkeeperError extends Error {
  override name = "TurnkeeperError";
  readonly status: number;
  readonly code: string;
  readonly problem: Partial<Schemas["ProblemDocument"]>;

  constructor(status: number, problem: Partial<Schemas["ProblemDocument"]> = {}) {
    super(problem.detail ?? `The server answered with HTTP ${status}.`);
    this.status = status;
    this.code = problem.code ?? "unknown";
    this.problem = problem;
  }
}

export type Api = FetchClient<paths>;

export function createApi(baseUrl: string, { key, session }: ClientOptions): Api {
  const api = createFetchClient<paths>({
    baseUrl,
    credentials: session ? "same-origin" : "omit",
    headers: key ? { Authorization: `Bearer ${key}` } : {},
  });
  // Asked for each time, since another tab may have signed in or out.
  const csrfToken = async () => (await unwrap(api.GET("/api/csrf"))).token;
  api.use({
    async onRequest({ request }) {
      if (session && request.method !== "GET")
        request.headers.set("X-XSRF-TOKEN", await csrfToken());
    },
  });
  return api;
}

interface Answer<Data> {
  data?: Data;
  error?: unknown;
  response: Response;
}

/** The data of a call made with `client.api`, or a `TurnkeeperError`. */
export async function unwrap<Data>(call: Promise<Answer<Data>>): Promise<Data> {
  const { data, error, response } = await call;
  if (response.ok) return data as Data;
  throw new TurnkeeperError(response.status, error && typeof error === "object" ? error : {});
}

/** Whether the same request could succeed later. */
export function mayPass(error: unknown): boolean {
  if (!(error instanceof TurnkeeperError)) return error instanceof TypeError;
  // A proxy's 5xx has no code.
  return (
    ["service_unavailable", "rate_limited"].includes(error.code) ||
    (error.status >= 500 && error.code === "unknown")
  );
}

/** Grows to five seconds, and is cut short when the network comes back. */
export function backOff(failures: number, signal?: AbortSignal): Promise<void> {
  const ms = Math.min(250 * 2 ** failures, 5000) * (0.75 + Math.random() / 2);
  return new Promise((resolve) => {
    const done = () => {
      clearTimeout(timer);
      globalThis.removeEventListener?.("online", done);
      signal?.removeEventListener("abort", done);
      resolve();
    };
    const timer = setTimeout(done, ms);
    globalThis.addEventListener?.("online", done);
    signal?.addEventListener("abort", done);
  });
}

/** For requests that are safe to repeat. */
export async function persist<Result>(
  request: () => Promise<Result>,
  { attempts = Infinity, onFailure }: { attempts?: number; onFailure?: () => void } = {},
): Promise<Result> {
  for (let failures = 0; ; failures++) {
    try {
      return await request();
    } catch (error) {
      if (!mayPass(error) || failures + 1 >= attempts) throw error;
      onFailure?.();
      await backOff(failures);
    }
  }
}

/** Not crypto.randomUUID, which a page served over plain HTTP does not have. */
export const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** A listener's mistake is reported, and must not be taken for a broken connection. */
export function guarded(call: () => void): void {
  try {
    call();
  } catch (error) {
    (globalThis.reportError ?? console.error)(error);
  }
}
