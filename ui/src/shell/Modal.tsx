import { X } from "lucide-react";
import { Dialog } from "radix-ui";
import { type ReactNode, useState } from "react";
import { IconButton } from "../conversation/IconButton";

interface Props {
  title: string;
  onClose: () => void;
  className?: string;
  children: ReactNode;
}

export function Modal({ title, onClose, className = "", children }: Props) {
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  return (
    <Dialog.Root open onOpenChange={onClose}>
      <Dialog.Portal>
        <Dialog.Overlay className="overlay" />
        <Dialog.Content
          className={`modal ${className}`}
          aria-describedby={undefined}
          onCloseAutoFocus={() => opener?.focus()}
        >
          <Dialog.Title>{title}</Dialog.Title>
          {children}
          <IconButton icon={X} label="Close" className="dismiss" onClick={onClose} />
        </Dialog.Content>
      </Dialog.Portal>
    </Dialog.Root>
  );
}
