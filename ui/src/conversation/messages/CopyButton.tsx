import { Check, Copy } from "lucide-react";
import { useState } from "react";
import { IconButton } from "../IconButton";

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }) {
  const [copied, setCopied] = useState(false);
  // A page served over plain HTTP has none.
  if (!navigator.clipboard) return null;

  async function copy() {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  }

  return (
    <IconButton
      icon={copied ? Check : Copy}
      label={copied ? "Copied" : label}
      size={15}
      onClick={() => void copy()}
    />
  );
}
