import { createParser } from "eventsource-parser";
import type { ServerEvent } from "./types.js";

// The server writes something every 15 seconds, so a longer silence is a dead connection.
const SILENCE_MS = 40_000;

export const STREAMING = { parseAs: "stream", headers: { Accept: "text/event-stream" } } as const;

/** Resolves when the body ends or falls silent. */
export async function readEvents(
  body: ReadableStream<Uint8Array> | null | undefined,
  onEvent: (event: ServerEvent, position?: string) => void,
): Promise<void> {
  if (!body) return;
  const parser = createParser({
    onEvent: ({ event, data, id }) =>
      onEvent({ type: event, payload: parse(data) } as ServerEvent, id),
  });
  const [reader, decoder] = [body.getReader(), new TextDecoder()];
  for (;;) {
    const watchdog = setTimeout(() => void reader.cancel(), SILENCE_MS);
    const { done, value } = await reader.read().finally(() => clearTimeout(watchdog));
    if (done) return;
    parser.feed(decoder.decode(value, { stream: true }));
  }
}

function parse(data: string): unknown {
  try {
    return JSON.parse(data);
  } catch {
    return data;
  }
}
