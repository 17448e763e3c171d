// The parts of the HTTP contract that this page reads.

export interface Named {
  id: string;
  name: string;
}

export interface Agent extends Named {
  description: string;
  flows: Named[];
  model: { state: "ready" | "preparing" | "missing"; detail: string };
}

export interface Catalog {
  agents: Agent[];
  maxMessageChars: number;
}

export interface FlowPlace {
  id: string;
  version: number;
  node: string;
}

export interface Waiting {
  kind: "approval" | "suspension" | "timer";
  until: string | null;
}

export interface Citation {
  number: number;
  id: string;
  title: string;
  url: string | null;
  snippet: string;
}

export interface Message {
  id: string;
  role: "user" | "assistant" | "system";
  content: string;
  turn: number;
  step: number;
  status: "streaming" | "complete" | "stopped" | "truncated" | "failed";
  format: "text" | "markdown";
  errorCode?: string | null;
  quickReplies?: string[];
  notices?: string[];
  citations?: Citation[];
}

export interface Conversation {
  agentId: string | null;
  status: "open" | "closed";
  title: string | null;
  lastTurn: number;
  answeredTurn: number;
  messages: Message[];
  flow: FlowPlace | null;
  waiting: Waiting | null;
}

export type Chunk = {
  id: string;
  turn: number;
  delta: string;
  isFinal: boolean;
} & Partial<Message>;

export interface Payloads {
  snapshot: Conversation;
  "user-message": Message;
  "agent-message": Chunk;
  reset: { id: string };
  "process-status": { phase: string; description: string };
  "flow-step": { flow: FlowPlace | null };
  waiting: Waiting;
  resumed: object;
  complete: { turn: number };
  error: { id: string; turn: number; step: number; code: string; message: string };
  title: { title: string };
  closed: object;
}

export type ServerEvent = {
  [T in keyof Payloads]: { type: T; payload: Payloads[T] };
}[keyof Payloads];

export type TurnRequest = { id: string } & ({ text: string } | { flow: string });
