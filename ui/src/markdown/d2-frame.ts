// The script of /diagram.

import type { D2 } from "@terrastruct/d2";
// As an address, so that the build does not parse 8 MB.
import library from "../../node_modules/@terrastruct/d2/dist/browser/index.js?url";

export interface Order {
  source: string;
  dark: boolean;
}
export type Drawing = { svg: string } | { problem: string };

const THEMES = { light: 0, dark: 200 };

const loading = (import(/* @vite-ignore */ library) as Promise<{ D2: typeof D2 }>).then(
  ({ D2 }) => new D2(),
);
// D2 keeps track of one request at a time.
let queue: Promise<unknown> = Promise.resolve();

async function draw({ source, dark }: Order): Promise<Drawing> {
  try {
    const d2 = await loading;
    const { diagram, renderOptions } = await d2.compile(source);
    const look = { themeID: dark ? THEMES.dark : THEMES.light, pad: 24, scale: 1 };
    return { svg: await d2.render(diagram, { ...renderOptions, ...look }) };
  } catch (error) {
    const { message } = error as Error;
    return { problem: /"errmsg":"(?:index:)?((?:[^"\\]|\\.)*)"/.exec(message)?.[1] ?? message };
  }
}

addEventListener("message", ({ data, source, ports: [port] }) => {
  if (source === parent)
    queue = queue.then(async () => port?.postMessage(await draw(data as Order)));
});
