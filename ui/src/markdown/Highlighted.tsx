import { toJsxRuntime } from "hast-util-to-jsx-runtime";
import { common, createLowlight } from "lowlight";
import { type ReactNode, useDeferredValue, useMemo } from "react";
import { Fragment, jsx, jsxs } from "react/jsx-runtime";

const LONGEST_HIGHLIGHTED = 30_000;

const lowlight = createLowlight(common);

export default function Highlighted({
  source,
  language,
}: {
  source: string;
  language: string;
}): ReactNode {
  const shown = useDeferredValue(source);
  return useMemo(() => {
    if (!lowlight.registered(language) || shown.length > LONGEST_HIGHLIGHTED) return shown;
    return toJsxRuntime(lowlight.highlight(language, shown), { Fragment, jsx, jsxs }) as ReactNode;
  }, [shown, language]);
}
