// What a server says, with only the fields that a test cares about spelled out.

import type { Conversation, Message, ServerEvent } from "../../src/sdk";
import { sketch } from "../../src/sdk/conversation";

export const conversation = (fields: Partial<Conversation> = {}) =>
  ({
    id: "c",
    status: "open",
    title: null,
    lastTurn: 0,
    answeredTurn: 0,
    messages: [],
    toolCalls: [],
    ...fields,
  }) as Conversation;

export const snapshot = (fields?: Partial<Conversation>): ServerEvent => ({
  type: "snapshot",
  payload: conversation(fields),
});

export const answer = (id: string, content: string, turn = 1): Message =>
  sketch({ id, content, turn, role: "assistant", step: 1 });

export const asked = (id: string, content: string, turn = 1): ServerEvent => ({
  type: "user-message",
  payload: sketch({ id, content, turn, role: "user" }),
});

export const piece = (id: string, delta: string, turn = 1): ServerEvent => ({
  type: "agent-message",
  payload: { id, delta, turn, agent: "sales", isFinal: false },
});

export const lastPiece = (id: string, delta = "", turn = 1): ServerEvent => ({
  type: "agent-message",
  payload: { ...answer(id, "", turn), delta, isFinal: true },
});

export const complete = (turn = 1) => ({ type: "complete", payload: { turn } }) as ServerEvent;
