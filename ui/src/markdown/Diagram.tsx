import { type ReactNode, useEffect, useState } from "react";
import { Notice } from "../conversation/Notice";
import { useSurroundings } from "../conversation/surroundings";
import type { Drawing, Order } from "./d2-frame";

const PATIENCE_MS = 90_000;

let renderer: Promise<HTMLIFrameElement> | undefined;

/** D2 is 6 MB, and runs in a hidden frame that is made when the first diagram appears. */
async function draw(baseUrl: string, order: Order): Promise<Drawing> {
  renderer ??= new Promise((resolve) => {
    const frame = Object.assign(document.createElement("iframe"), { src: `${baseUrl}/diagram` });
    frame.style.setProperty("display", "none", "important");
    frame.onload = () => resolve(frame);
    document.body.append(frame);
  });
  const frame = await renderer;
  const { port1, port2 } = new MessageChannel();
  frame.contentWindow?.postMessage(order, new URL(frame.src).origin, [port2]);
  return new Promise((resolve) => {
    port1.onmessage = ({ data }) => resolve(data as Drawing);
    setTimeout(() => resolve({ problem: "That took too long." }), PATIENCE_MS);
  });
}

export function Diagram({ source, fallback }: { source: string; fallback: ReactNode }) {
  const { client, dark } = useSurroundings();
  const [drawing, setDrawing] = useState<Drawing>();

  useEffect(() => {
    let current = true;
    void draw(client.baseUrl, { source, dark }).then((drawn) => current && setDrawing(drawn));
    return () => void (current = false);
  }, [client, source, dark]);

  if (!drawing) return <Notice kind="waiting">Drawing the diagram</Notice>;
  if ("problem" in drawing) {
    return (
      <>
        <Notice kind="note">This diagram cannot be drawn. {drawing.problem}</Notice>
        {fallback}
      </>
    );
  }
  // As an image, in which no script or link of the SVG is live.
  const src = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(drawing.svg)}`;
  return <img className="diagram" src={src} alt="Diagram. Its source describes it." />;
}
