import { CircleAlert } from "lucide-react";
import { createElement, lazy, Suspense } from "react";

interface Props {
  name: string;
  size: number;
}

const NamedIcon = lazy(async () => {
  const { iconNamed } = await import("./icons");
  function Icon({ name, size }: Props) {
    const icon = iconNamed(name);
    if (icon) return createElement(icon, { size });
    return <CircleAlert size={size} role="img" aria-label={`There is no icon ${name}`} />;
  }
  return { default: Icon };
});

/** A node may name any icon. The set is large, so the canvas does not wait for it. */
export const StepIcon = ({ name, size }: Props) => (
  <Suspense fallback={<svg width={size} height={size} aria-hidden />}>
    <NamedIcon name={name} size={size} />
  </Suspense>
);
