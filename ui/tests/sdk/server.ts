// Stands in for the network and the clock. Each request waits until the test answers it.

import { onTestFinished, vi } from "vitest";
import { createClient, type ServerEvent } from "../../src/sdk";

/** Longer than any back-off, and shorter than the silence that counts as a dead connection. */
export const BACK_OFF_MS = 7000;

export const pass = (ms = 0) => vi.advanceTimersByTimeAsync(ms);

class Exchange {
  private body?: ReadableStreamDefaultController<Uint8Array>;

  constructor(
    readonly request: Request,
    private readonly respond: (response: Response) => void,
    private readonly fail: (error: Error) => void,
  ) {
    request.signal.addEventListener("abort", () => this.breakWith(request.signal.reason as Error));
  }

  async json(body: unknown, status = 200) {
    this.respond(Response.json(body, { status }));
    await pass();
  }

  async emit(events: ServerEvent[], position?: string) {
    if (!this.body)
      this.respond(new Response(new ReadableStream({ start: (body) => void (this.body = body) })));
    const id = position ? `id: ${position}\n` : "";
    for (const { type, payload } of events) {
      const text = `${id}event: ${type}\ndata: ${JSON.stringify(payload)}\n\n`;
      this.body?.enqueue(new TextEncoder().encode(text));
    }
    await pass();
  }

  async end() {
    this.body?.close();
    await pass();
  }

  /** Breaks the connection, and leaves time for the next attempt. */
  async drop() {
    this.breakWith(new TypeError("Failed to fetch"));
    await pass(BACK_OFF_MS);
  }

  private breakWith(error: Error) {
    this.fail(error);
    this.body?.error(error);
  }
}

export function serve() {
  const exchanges: Exchange[] = [];
  vi.useFakeTimers();
  vi.stubGlobal(
    "fetch",
    (request: Request) =>
      new Promise((resolve, reject) => exchanges.push(new Exchange(request, resolve, reject))),
  );
  onTestFinished(() => {
    vi.useRealTimers();
    vi.unstubAllGlobals();
  });

  /** The last request whose path ends so. */
  async function latest(ending = ""): Promise<Exchange> {
    await pass();
    const found = exchanges.findLast(({ request }) =>
      new URL(request.url).pathname.endsWith(ending),
    );
    if (!found) throw new Error(`Nothing has requested ${ending}.`);
    return found;
  }

  return { client: createClient({ baseUrl: "http://turnkeeper.test" }), exchanges, latest };
}
