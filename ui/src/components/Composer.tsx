import { ArrowUp, Square } from "lucide-react";
import { type KeyboardEvent, useState } from "react";

// Safari ends composition before the keydown of the Enter that confirmed it, and gives it this code.
const COMPOSING_KEY = 229;

interface Props {
  placeholder: string;
  maxChars: number;
  canStop: boolean;
  onSend: (text: string, onRefused: () => void) => void;
  onStop: () => void;
}

export function Composer({ placeholder, maxChars, canStop, onSend, onStop }: Props) {
  const [text, setText] = useState("");
  const excess = [...text].length - maxChars;
  const sendable = text.trim() !== "" && excess <= 0;

  function submit() {
    if (!sendable) return;
    setText("");
    onSend(text.trim(), () => setText((typed) => (typed ? `${text}\n${typed}` : text)));
  }

  function onKeyDown(event: KeyboardEvent) {
    const composing = event.nativeEvent.isComposing || event.keyCode === COMPOSING_KEY;
    if (event.key === "Enter" && !event.shiftKey && !composing) {
      event.preventDefault();
      submit();
    }
  }

  return (
    <div className="composer">
      <textarea
        aria-label="Message"
        autoFocus
        dir="auto"
        rows={1}
        placeholder={placeholder}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={onKeyDown}
      />
      {excess > 0 && <small role="alert">{excess.toLocaleString()} characters too long</small>}
      {canStop && !text ? (
        <button className="round" aria-label="Stop" onClick={onStop}>
          <Square size={13} fill="currentColor" aria-hidden />
        </button>
      ) : (
        <button className="round" aria-label="Send" disabled={!sendable} onClick={submit}>
          <ArrowUp size={18} aria-hidden />
        </button>
      )}
    </div>
  );
}
