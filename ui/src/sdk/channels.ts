// One connection for each conversation that anybody follows, kept up until the last of them leaves.

import { apply } from "./conversation.js";
import { type Api, backOff, guarded, TurnkeeperError, unwrap } from "./http.js";
import { readEvents, STREAMING } from "./sse.js";
import type { Conversation, Link, Message, ServerEvent } from "./types.js";

export type ChannelEvent =
  | ServerEvent
  /** Once for each message that is finished after you subscribe, even while the link was down. */
  | { type: "message"; payload: Message }
  | { type: "link"; payload: { state: Link; error?: TurnkeeperError } };

/** `conversation` has the event applied. It is null until the first snapshot. */
export type Listener = (event: ChannelEvent, conversation: Conversation | null) => void;

const HIDDEN_FOR_MS = 10_000;

class Channel {
  readonly listeners = new Set<Listener>();
  private conversation: Conversation | null = null;
  private position?: string;
  private link: Link = "connecting";
  private connection?: AbortController;
  private readonly finished = new Set<string>();

  constructor(
    private readonly api: Api,
    private readonly id: string,
  ) {}

  get isOpen(): boolean {
    return this.connection !== undefined;
  }

  join(listener: Listener): void {
    this.listeners.add(listener);
    const known = this.conversation;
    if (!known) return;
    guarded(() => listener({ type: "snapshot", payload: known }, known));
    guarded(() => listener({ type: "link", payload: { state: this.link } }, known));
  }

  open(): void {
    if (this.connection) return;
    this.connection = new AbortController();
    void this.follow(this.connection.signal);
  }

  close(): void {
    this.connection?.abort();
    this.connection = undefined;
  }

  private async follow(signal: AbortSignal): Promise<void> {
    for (let failures = 0; !signal.aborted; failures++) {
      try {
        const headers = { ...STREAMING.headers, "Last-Event-ID": this.position };
        const options = { ...STREAMING, headers, signal, params: { path: { id: this.id } } };
        const body = await unwrap(this.api.GET("/api/v1/conversations/{id}/events", options));
        await readEvents(body, (event, position) => {
          failures = 0;
          if (!signal.aborted) this.take(event, position);
        });
      } catch (error) {
        if (error instanceof TurnkeeperError && error.status < 500 && error.status !== 429) {
          this.close();
          // What was erased, or may no longer be read, must not stay on screen.
          this.conversation = null;
          // Resuming from it would bring no snapshot to start again from.
          this.position = undefined;
          this.setLink("gone", error);
        }
      }
      if (signal.aborted) return;
      this.setLink("reconnecting");
      await backOff(failures, signal);
    }
  }

  private take(event: ServerEvent, position?: string): void {
    const first = !this.conversation;
    this.position = position ?? this.position;
    const before = this.conversation ?? (event.type === "snapshot" ? event.payload : null);
    this.conversation = before && apply(before, event);
    this.tell(event);
    if (!this.conversation) return;
    this.setLink("live");
    if (event.type === "agent-message" && !event.payload.isFinal) return;
    for (const message of this.conversation.messages) {
      if (message.status === "streaming" || this.finished.has(message.id)) continue;
      this.finished.add(message.id);
      if (!first) this.tell({ type: "message", payload: message });
    }
  }

  private setLink(state: Link, error?: TurnkeeperError): void {
    if (state === this.link && !error) return;
    this.link = state;
    this.tell({ type: "link", payload: { state, error } });
  }

  private tell(event: ChannelEvent): void {
    for (const listener of [...this.listeners]) guarded(() => listener(event, this.conversation));
  }
}

export class Channels {
  private readonly channels = new Map<string, Channel>();

  constructor(
    private readonly api: Api,
    pauseWhenHidden = false,
  ) {
    if (!pauseWhenHidden) return;
    document.addEventListener("visibilitychange", () => {
      if (!document.hidden) return this.channels.forEach((channel) => channel.open());
      setTimeout(
        () => document.hidden && this.channels.forEach((one) => one.close()),
        HIDDEN_FOR_MS,
      );
    });
  }

  get openCount(): number {
    return [...this.channels.values()].filter((channel) => channel.isOpen).length;
  }

  subscribe(id: string, onEvent: Listener): () => void {
    const channel = this.channels.get(id) ?? new Channel(this.api, id);
    // Wrapped, so that one function can subscribe twice.
    const listener: Listener = (...news) => onEvent(...news);
    this.channels.set(id, channel);
    channel.join(listener);
    channel.open();
    return () => {
      if (!channel.listeners.delete(listener) || channel.listeners.size) return;
      channel.close();
      this.channels.delete(id);
    };
  }
}
