import { createContext, useMemo, useState } from "react";
import type { Message } from "../../sdk";

/** The question that is open. Its cards, up in the transcript, and its buttons share this. */
export interface Answering {
  question: Message;
  /** So far, of a multiple choice. */
  chosen: string[];
  /** Sends it, or for a multiple choice, ticks or unticks it. */
  choose: (choice: string) => void;
  send: (text: string, files?: File[]) => unknown;
}

export const AnsweringContext = createContext<Answering | null>(null);

export function useAnswering(question: Message | undefined, send: Answering["send"]) {
  const [ticked, setTicked] = useState({ id: "", choices: [] as string[] });
  return useMemo((): Answering | null => {
    if (!question) return null;
    const { id, input } = question;
    const chosen = ticked.id === id ? ticked.choices : [];
    function choose(choice: string) {
      if (!input?.multiple) return void send(choice);
      const choices = input.choices.filter((one) => (one === choice) !== chosen.includes(one));
      setTicked({ id, choices });
    }
    return { question, chosen, choose, send };
  }, [question, send, ticked]);
}
