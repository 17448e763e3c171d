import { expect, onTestFinished, test, vi } from "vitest";
import { readEvents } from "../../src/sdk/sse";

/** One byte at a time, so that every line ending and every character is split. */
async function trickle(text: string) {
  const body = new ReadableStream<Uint8Array>({
    start(controller) {
      for (const byte of new TextEncoder().encode(text)) controller.enqueue(Uint8Array.of(byte));
      controller.close();
    },
  });
  const heard: unknown[] = [];
  await readEvents(body, (event, position) => heard.push({ ...event, position }));
  return heard;
}

test.each(["\n", "\r\n"])("events survive any split, with lines ending in %j", async (ending) => {
  const text = ': ping\n\nid: 7\nevent: title\ndata: {"title":\ndata: "olá 👋"}\n\n';
  expect(await trickle(text.replaceAll("\n", ending))).toEqual([
    { type: "title", payload: { title: "olá 👋" }, position: "7" },
  ]);
});

test("data that is not JSON is passed on as text, and an event cut short is not", async () => {
  expect(await trickle('event: a\ndata: oops\n\nevent: b\ndata: {"x":')).toEqual([
    { type: "a", payload: "oops" },
  ]);
});

test("heartbeats keep a connection, and silence ends it", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
  const writer = writable.getWriter();
  const ended = vi.fn();
  void readEvents(readable, vi.fn()).then(ended);
  for (let beat = 0; beat < 5; beat++) {
    await vi.advanceTimersByTimeAsync(15_000);
    await writer.write(new TextEncoder().encode(": ping\n\n"));
  }
  expect(ended).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(45_000);
  expect(ended).toHaveBeenCalled();
});
