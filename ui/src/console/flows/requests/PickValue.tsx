import { useState } from "react";
import type { Picking } from "./samples";
import { ValueTree } from "./ValueTree";

interface Props extends Picking {
  /** Of the field that it fills in. */
  label: string;
  onWritten: (text: string) => void;
}

/** Fills in a field by a click on a value of a reply, so that nobody has to type its path. */
export function PickValue({ label, roots, write, onWritten }: Props) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button
        type="button"
        className="link aid"
        aria-label={`Pick a value for ${label}`}
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        Pick a value
      </button>
      {open && (
        <ValueTree
          values={roots}
          onPick={(at, value) => {
            onWritten(write(at, value));
            setOpen(false);
          }}
        />
      )}
    </>
  );
}
