import { useState } from "react";
import { toast } from "sonner";
import { SLOT_NAME } from "../editing/steps";

interface Props {
  /** Of the field that is to name it. */
  label: string;
  taken: string[];
  onMade: (name: string) => void;
}

/** Declares a slot where it is needed, without a trip to the flow's own form. */
export function NewSlot({ label, taken, onMade }: Props) {
  const [name, setName] = useState<string>();
  if (name === undefined)
    return (
      <button
        type="button"
        className="link aid"
        aria-label={`New slot for ${label}`}
        onClick={() => setName("")}
      >
        New slot
      </button>
    );

  function make(wanted: string) {
    if (taken.includes(wanted)) return void toast.error(`There is a slot ${wanted} already.`);
    if (!SLOT_NAME.test(wanted))
      return void toast.error(
        "A slot’s name begins with a letter, and has letters, digits and underscores.",
      );
    onMade(wanted);
    setName(undefined);
  }

  return (
    <div className="entry">
      <input
        className="field"
        aria-label="Name of the new slot"
        placeholder="Name of the new slot"
        autoFocus
        value={name}
        onChange={(event) => setName(event.target.value)}
        onKeyDown={({ key }) =>
          key === "Enter" ? make(name.trim()) : key === "Escape" && setName(undefined)
        }
      />
      <button type="button" className="button" onClick={() => make(name.trim())}>
        Add slot
      </button>
    </div>
  );
}
