import { Maximize2, Minimize2 } from "lucide-react";
import { lazy, Suspense, useRef, useState } from "react";
import { CopyButton } from "../conversation/messages/CopyButton";
import { IconButton } from "../conversation/IconButton";
import { Diagram } from "./Diagram";
import { HtmlPreview } from "./HtmlPreview";

interface Props {
  source: string;
  language?: string;
  /** Its closing fence has not arrived, so it is not run or drawn yet. */
  unfinished: boolean;
}

const Highlighted = lazy(() =>
  import("./Highlighted").catch(() => ({ default: ({ source }: { source: string }) => source })),
);

export function Fence({ source, language = "", unfinished }: Props) {
  const [wantsSource, setWantsSource] = useState(false);
  const frame = useRef<HTMLDivElement>(null);
  const Rendered = unfinished
    ? null
    : language === "html"
      ? HtmlPreview
      : language === "d2"
        ? Diagram
        : null;
  const code = (
    <pre tabIndex={0} dir="ltr">
      <code>
        <Suspense fallback={source}>
          {language ? <Highlighted source={source} language={language} /> : source}
        </Suspense>
      </code>
    </pre>
  );

  return (
    <div className="fence" ref={frame}>
      <div className="fence-bar">
        <span className="spacer">{language || "text"}</span>
        {Rendered && (
          <div className="segments">
            {[false, true].map((isSource) => (
              <button
                key={+isSource}
                aria-pressed={wantsSource === isSource}
                onClick={() => setWantsSource(isSource)}
              >
                {isSource ? "Source" : "Preview"}
              </button>
            ))}
          </div>
        )}
        {Rendered && document.fullscreenEnabled && (
          <>
            <IconButton
              icon={Maximize2}
              size={15}
              label="Fullscreen"
              className="enter"
              onClick={() => void frame.current?.requestFullscreen()}
            />
            <IconButton
              icon={Minimize2}
              size={15}
              label="Leave fullscreen"
              className="leave"
              onClick={() => void document.exitFullscreen()}
            />
          </>
        )}
        <CopyButton text={source} label="Copy code" />
      </div>
      {Rendered && !wantsSource ? <Rendered source={source} fallback={code} /> : code}
    </div>
  );
}
