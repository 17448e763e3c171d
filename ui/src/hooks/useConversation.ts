import { useEffect, useReducer, useRef, useState } from "react";
import { createConversation, type Link, sendTurn, stopTurn, subscribe } from "../api";
import { apply, EMPTY } from "../transcript";
import type { Message, TurnRequest } from "../types";

// Not crypto.randomUUID, which a page served over plain HTTP does not have.
const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

const asMessage = (id: string, content: string, turn: number): Message => ({
  id,
  content,
  turn,
  step: 0,
  role: "user",
  status: "complete",
  format: "text",
});

/** One conversation. With no id yet, it is created by the first thing that the visitor sends. */
export function useConversation(
  agentId: string,
  resumedId: string | null,
  onCreated: (id: string) => void,
) {
  const [id, setId] = useState(resumedId);
  const [transcript, dispatch] = useReducer(apply, EMPTY);
  const [link, setLink] = useState<Link>("live");
  const [outbox, setOutbox] = useState<TurnRequest[]>([]);
  const [refusal, setRefusal] = useState<string | null>(null);
  // Each send waits for the one before it, so that they are accepted in the order typed.
  const lastSend = useRef<Promise<string | null>>(Promise.resolve(resumedId));

  useEffect(() => (id ? subscribe(id, dispatch, setLink) : undefined), [id]);

  async function deliver(request: TurnRequest, known: string | null, onRefused?: () => void) {
    let conversation = known;
    try {
      if (!conversation) {
        conversation = await createConversation(agentId);
        setId(conversation);
        onCreated(conversation);
      }
      const turn = await sendTurn(conversation, request);
      const message = "text" in request ? asMessage(request.id, request.text, turn) : undefined;
      dispatch({ type: "accepted", payload: { turn, message } });
    } catch (error) {
      setRefusal((error as Error).message);
      onRefused?.();
    }
    setOutbox((waiting) => waiting.filter((other) => other !== request));
    return conversation;
  }

  function enqueue(request: TurnRequest, onRefused?: () => void) {
    setRefusal(null);
    setOutbox((waiting) => [...waiting, request]);
    lastSend.current = lastSend.current.then((known) => deliver(request, known, onRefused));
  }

  const stored = new Set(transcript.messages.map((message) => message.id));
  const unsent = outbox.flatMap((request) =>
    "text" in request && !stored.has(request.id) ? [asMessage(request.id, request.text, 0)] : [],
  );
  const answering = transcript.lastTurn > transcript.answeredTurn;

  return {
    transcript,
    unsent,
    link,
    refusal,
    answering,
    busy: answering || outbox.length > 0,
    begun: id !== null || outbox.length > 0,
    send: (text: string, onRefused?: () => void) => enqueue({ id: newId(), text }, onRefused),
    startFlow: (flow: string) => enqueue({ id: newId(), flow }),
    stop: () => {
      if (!id) return;
      stopTurn(id, transcript.answeredTurn + 1).catch((error: Error) => setRefusal(error.message));
    },
  };
}
