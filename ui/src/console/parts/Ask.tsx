import { type ReactNode, useState } from "react";
import { Notice } from "../../conversation/Notice";
import { Modal } from "../../shell/Modal";
import { messageOf, queries } from "../api";
import { type Role, useMay } from "./roles";

interface Props {
  title: string;
  verb: string;
  /** Of the one text that is asked for. */
  label?: string;
  optional?: boolean;
  long?: boolean;
  className?: string;
  readOnly?: boolean;
  action: (text: string) => Promise<unknown> | void;
  onClose: () => void;
  children?: ReactNode;
}

/** A dialog with one action. It stays open, with the cause, if that fails. */
export function Ask({
  title,
  verb,
  label,
  optional,
  long,
  className,
  readOnly,
  action,
  onClose,
  children,
}: Props) {
  const [text, setText] = useState("");
  const [problem, setProblem] = useState<string>();
  const [working, setWorking] = useState(false);
  const Input = long ? "textarea" : "input";

  async function submit() {
    setWorking(true);
    try {
      await action(text.trim());
      onClose();
    } catch (error) {
      setProblem(messageOf(error));
    }
    setWorking(false);
    void queries.invalidateQueries();
  }

  return (
    <Modal title={title} className={className} onClose={onClose}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          void submit();
        }}
      >
        {readOnly ? (
          <fieldset className="stack plain" disabled>
            {children}
          </fieldset>
        ) : (
          children
        )}
        {label && (
          <label className="labelled">
            {label}
            <Input
              className="field"
              required={!optional}
              value={text}
              onChange={(event) => setText(event.target.value)}
            />
          </label>
        )}
        {problem && <Notice kind="problem">{problem}</Notice>}
        <div className="buttons stuck">
          <button type="button" className="button" onClick={onClose}>
            {readOnly ? "Close" : "Cancel"}
          </button>
          {!readOnly && (
            <button className="button primary" disabled={working}>
              {working ? "Working…" : verb}
            </button>
          )}
        </div>
      </form>
    </Modal>
  );
}

/** A button that opens one. */
export function AskButton({
  name,
  look = "",
  disabled,
  needs,
  ...ask
}: Omit<Props, "onClose" | "readOnly"> & {
  name: ReactNode;
  /** The role that may do it. Others are not offered it. */
  needs: Role;
  look?: string;
  disabled?: boolean;
}) {
  const [open, setOpen] = useState(false);
  if (!useMay(needs)) return null;
  return (
    <>
      <button
        type="button"
        className={`button ${look}`}
        disabled={disabled}
        onClick={() => setOpen(true)}
      >
        {name}
      </button>
      {open && <Ask {...ask} onClose={() => setOpen(false)} />}
    </>
  );
}
