import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

type Props = ComponentProps<"button"> & { icon: LucideIcon; label: string; size?: number };

export function IconButton({ icon: Icon, label, size = 18, className = "", ...rest }: Props) {
  return (
    <button
      type="button"
      className={`icon ${className}`}
      aria-label={label}
      title={label}
      {...rest}
    >
      <Icon size={size} />
    </button>
  );
}
