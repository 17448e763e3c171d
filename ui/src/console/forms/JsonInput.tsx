import { useState } from "react";
import { isFields } from "./schema";

interface Props {
  label: string;
  value: unknown;
  onChange: (value: unknown) => void;
}

/** For an object in which 7 and "7" differ. While its text is not one, its form cannot be sent. */
export function JsonInput({ label, value, onChange }: Props) {
  const [text, setText] = useState(() => JSON.stringify(value ?? {}, null, 2));
  return (
    <textarea
      className="field mono"
      aria-label={label}
      spellCheck={false}
      value={text}
      onChange={({ target }) => {
        const parsed = objectIn(target.value);
        setText(target.value);
        target.setCustomValidity(parsed ? "" : "Write an object in JSON.");
        if (parsed) onChange(parsed);
      }}
    />
  );
}

function objectIn(text: string) {
  try {
    const parsed: unknown = JSON.parse(text.trim() || "{}");
    return isFields(parsed) ? parsed : undefined;
  } catch {
    return undefined;
  }
}
