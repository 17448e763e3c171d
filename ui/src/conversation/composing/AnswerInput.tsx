import { Upload } from "lucide-react";
import { useRef, useState } from "react";
import type { Message } from "../../sdk";

type Hint = NonNullable<Message["input"]>;

interface Props {
  question: Message;
  onSend: (text: string, files?: File[]) => unknown;
}

/** Buttons and pickers for a flow's question. Typing an answer always works too. */
export function AnswerInput({ question: { input, quickReplies }, onSend }: Props) {
  const ticked = input?.multiple ? input.choices : [];
  const replies = quickReplies.filter((reply) => !ticked.includes(reply));
  const isMoment = input?.type === "date" || input?.type === "time";
  if (!replies.length && !ticked.length && !isMoment && input?.type !== "file") return null;
  return (
    <div className="chips answers" role="group" aria-label="Suggested answers">
      {ticked.length > 0 && <Several choices={ticked} onSend={onSend} />}
      {isMoment && <Moment hint={input} onSend={onSend} />}
      {input?.type === "file" && <OneFile hint={input} onSend={onSend} />}
      {replies.map((reply) => (
        <button key={reply} className="chip" onClick={() => onSend(reply)}>
          {reply}
        </button>
      ))}
    </div>
  );
}

function Several({ choices, onSend }: { choices: string[]; onSend: Props["onSend"] }) {
  const [chosen, setChosen] = useState<string[]>([]);
  const toggle = (choice: string) =>
    setChosen(
      choices.filter((one) => (one === choice ? !chosen.includes(one) : chosen.includes(one))),
    );
  return (
    <>
      {choices.map((choice) => (
        <button
          key={choice}
          className="chip"
          aria-pressed={chosen.includes(choice)}
          onClick={() => toggle(choice)}
        >
          {choice}
        </button>
      ))}
      <button
        className="button primary"
        disabled={!chosen.length}
        onClick={() => onSend(chosen.join(", "))}
      >
        Confirm
      </button>
    </>
  );
}

function Moment({ hint: { type, min, max }, onSend }: { hint: Hint; onSend: Props["onSend"] }) {
  const [value, setValue] = useState("");
  return (
    <form
      className="chips"
      onSubmit={(event) => {
        event.preventDefault();
        onSend(value);
      }}
    >
      <input
        className="field"
        aria-label={type === "date" ? "Date" : "Time"}
        type={type}
        min={min ?? undefined}
        max={max ?? undefined}
        value={value}
        onChange={(event) => setValue(event.currentTarget.value)}
      />
      <button className="button primary" disabled={!value}>
        Confirm
      </button>
    </form>
  );
}

function OneFile({ hint, onSend }: { hint: Hint; onSend: Props["onSend"] }) {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <>
      <button className="chip" onClick={() => picker.current?.click()}>
        <Upload size={15} /> Choose a file
      </button>
      <input
        ref={picker}
        type="file"
        hidden
        accept={hint.accept.join()}
        onChange={({ currentTarget: { files } }) => files?.length && onSend("", [...files])}
      />
    </>
  );
}
