import { toJsxRuntime } from "hast-util-to-jsx-runtime";
import { common, createLowlight } from "lowlight";
import { type ReactNode, useMemo } from "react";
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
  return useMemo(() => {
    if (!lowlight.registered(language) || source.length > LONGEST_HIGHLIGHTED) return source;
    return toJsxRuntime(lowlight.highlight(language, source), { Fragment, jsx, jsxs }) as ReactNode;
  }, [source, language]);
}
