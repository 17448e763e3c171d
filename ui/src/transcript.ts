// What the page knows of a conversation, rebuilt by applying events in order.

import type { Chunk, Conversation, Message, ServerEvent } from "./types";

export interface Transcript extends Conversation {
  /** Why the current answer is late, if the server said. */
  delay: string | null;
}

export type Action =
  ServerEvent | { type: "accepted"; payload: { turn: number; message?: Message } };

export const EMPTY: Transcript = {
  agentId: null,
  status: "open",
  title: null,
  lastTurn: 0,
  answeredTurn: 0,
  messages: [],
  flow: null,
  waiting: null,
  delay: null,
};

export function apply(state: Transcript, { type, payload }: Action): Transcript {
  switch (type) {
    case "snapshot":
      return { ...payload, delay: null };
    case "user-message":
      return accept(state, payload.turn, payload);
    case "accepted":
      return accept(state, payload.turn, payload.message);
    case "agent-message":
      return { ...put(state, extend(state, payload)), delay: null };
    case "reset":
      return { ...state, messages: state.messages.filter(({ id }) => id !== payload.id) };
    case "process-status":
      return payload.phase === "retrying" ? { ...state, delay: payload.description } : state;
    case "flow-step":
      return { ...state, flow: payload.flow, status: "open" };
    case "waiting":
      return { ...state, waiting: payload };
    case "resumed":
      return { ...state, waiting: null };
    case "complete":
      return settle(state, payload.turn);
    case "error": {
      const { id, turn, step, code: errorCode, message: content } = payload;
      const notice = { id, turn, errorCode, content, step };
      return settle(
        put(state, { ...notice, role: "system", status: "failed", format: "text" }),
        turn,
      );
    }
    case "title":
      return { ...state, title: payload.title };
    case "closed":
      return { ...state, status: "closed" };
  }
}

function accept(state: Transcript, turn: number, message?: Message): Transcript {
  const lastTurn = Math.max(state.lastTurn, turn);
  return { ...(message ? put(state, message) : state), lastTurn, status: "open" };
}

function settle(state: Transcript, turn: number): Transcript {
  return { ...accept(state, turn), answeredTurn: turn, delay: null };
}

function extend(state: Transcript, chunk: Chunk): Message {
  const content = (state.messages.find(({ id }) => id === chunk.id)?.content ?? "") + chunk.delta;
  // Only the final chunk says what the message is; until then it is a model writing, last.
  const step = Number.MAX_SAFE_INTEGER;
  return { role: "assistant", step, status: "streaming", format: "markdown", ...chunk, content };
}

function put(state: Transcript, message: Message): Transcript {
  const messages = [...state.messages.filter(({ id }) => id !== message.id), message];
  return { ...state, messages: messages.sort((a, b) => a.turn - b.turn || a.step - b.step) };
}
