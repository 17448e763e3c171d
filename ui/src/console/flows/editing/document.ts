// A flow's text is the one truth. The canvas reads it, and edits it in place, so comments stay.

import { type Document, isMap, isScalar, parseDocument } from "yaml";
import { type Fields, isFields, type Path } from "../../forms/schema";

export type Nodes = Record<string, Fields>;
export interface FlowData extends Fields {
  slots: Nodes;
  nodes: Nodes;
}
export interface Exit {
  /** As in the file, with a dot for a nested key: `next`, `cases.Team`. */
  label: string;
  path: Path;
  to?: string;
}

const EXIT = /^(next|then|else|default|approved|rejected|on_\w+)$/;
const EXIT_MAPS = ["cases", "outcomes"];
const REQUIRED_EXITS: Record<string, string[]> = {
  condition: ["then", "else"],
  approval: ["approved", "rejected"],
  switch: [],
  end: [],
};

// Every scalar stays text, as on the server, so 007 and 1.10 are written back as they were.
const parse = (source: string) => parseDocument(source, { schema: "failsafe" });
const onlyMaps = (value: unknown) =>
  Object.fromEntries(
    Object.entries(isFields(value) ? value : {}).filter(([, item]) => isFields(item)),
  ) as Nodes;

/** Null while the text is not YAML. */
export function read(source: string): FlowData | null {
  try {
    const document = parse(source);
    const data: unknown = document.errors.length ? null : document.toJS();
    return isFields(data)
      ? { ...data, slots: onlyMaps(data.slots), nodes: onlyMaps(data.nodes) }
      : null;
  } catch {
    return null;
  }
}

export function edited(source: string, change: (document: Document) => void): string {
  const document = parse(source);
  change(document);
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

export function setValue(document: Document, path: Path, value: unknown): void {
  if (value === undefined) return void (document.hasIn(path) && document.deleteIn(path));
  const parent: unknown = document.getIn(path.slice(0, -1));
  // A key with nothing after it holds blank text, and `{}` should grow into a block.
  if (parent === "") document.deleteIn(path.slice(0, -1));
  if (isMap(parent) && !parent.items.length) parent.flow = false;
  document.setIn(path, typeof value === "string" ? value : document.createNode(value));
}

export const isExit = (path: Path) =>
  EXIT.test(String(path[2])) || EXIT_MAPS.includes(String(path[2]));

export function exitsOf(id: string, node: Fields): Exit[] {
  const keys = new Set([
    ...(REQUIRED_EXITS[String(node.type)] ?? ["next"]),
    ...Object.keys(node).filter((key) => EXIT.test(key)),
  ]);
  const mapped = EXIT_MAPS.flatMap((map) =>
    Object.entries(isFields(node[map]) ? node[map] : {}).map(
      ([key, to]) => [[map, key], to] as const,
    ),
  );
  return [...mapped, ...[...keys].map((key) => [[key], node[key]] as const)].map(([keys, to]) => ({
    label: keys.join("."),
    path: ["nodes", id, ...keys],
    to: typeof to === "string" && to ? to : undefined,
  }));
}

/** Every way from one step to another, and the way in. */
export function allExits({ start, nodes }: FlowData): Exit[] {
  const entry = {
    label: "start",
    path: ["start"],
    to: typeof start === "string" ? start : undefined,
  };
  return [entry, ...Object.entries(nodes).flatMap(([id, node]) => exitsOf(id, node))];
}

function freeName(stem: string, taken: object): string {
  for (let number = 1; ; number++) {
    const name = number === 1 ? stem : `${stem}${number}`;
    if (!(name in taken)) return name;
  }
}

/** After the step `after`, or else before the first end. Returns its id. */
export function addStep(document: Document, flow: FlowData, type: string, after?: string): string {
  const id = freeName(type, type === "question" ? { ...flow.nodes, ...flow.slots } : flow.nodes);
  const own = after && flow.nodes[after] ? exitsOf(after, flow.nodes[after]) : [];
  const toAnEnd = allExits(flow).filter(({ to = "" }) => flow.nodes[to]?.type === "end");
  const split =
    own.find(({ to }) => !to) ??
    (type === "end" ? undefined : (own[0] ?? toAnEnd.find(({ to }) => to === after) ?? toAnEnd[0]));
  const onward = split?.to
    ? type === "switch"
      ? ["default"]
      : (REQUIRED_EXITS[type] ?? ["next"])
    : [];
  const node = {
    type,
    ...(type === "question" && { slot: id }),
    ...Object.fromEntries(onward.map((key) => [key, split?.to])),
  };
  if (type === "question") setValue(document, ["slots", id], { type: "text" });
  setValue(document, ["nodes", id], node);
  if (split) setValue(document, split.path, id);
  return id;
}

/** Whatever led to it leads on to what it led to. A slot that nothing else mentions goes with it. */
export function removeStep(document: Document, flow: FlowData, id: string): void {
  const { [id]: node = {}, ...others } = flow.nodes;
  const onward = exitsOf(id, node).find(({ to }) => to && to !== id)?.to;
  for (const { path, to } of allExits(flow)) if (to === id) setValue(document, path, onward);
  setValue(document, ["nodes", id], undefined);
  if (typeof node.slot === "string" && !mentions(others, node.slot))
    setValue(document, ["slots", node.slot], undefined);
}

/** A question's slot of the same name is renamed with it, unless something else uses that. */
export function renameStep(document: Document, flow: FlowData, id: string, name: string): void {
  const { [id]: node, ...others } = flow.nodes;
  for (const { path, to } of allExits(flow)) if (to === id) setValue(document, path, name);
  if (
    node?.slot === id &&
    /^[a-z]\w*$/i.test(name) &&
    !(name in flow.slots) &&
    !mentions(others, id)
  ) {
    setValue(document, ["nodes", id, "slot"], name);
    renameKey(document, "slots", id, name);
  }
  renameKey(document, "nodes", id, name);
}

function mentions(nodes: Nodes, slot: string): boolean {
  const values = Object.values(nodes).flatMap((node) =>
    Object.entries(node).filter(([key]) => key !== "type" && !isExit(["", "", key])),
  );
  return JSON.stringify(values.map(([, value]) => value))
    .split(/\W+/)
    .includes(slot);
}

function renameKey(document: Document, section: string, old: string, name: string): void {
  const map = document.get(section);
  const pair = isMap(map)
    ? map.items.find(({ key }) => (isScalar(key) ? key.value : key) === old)
    : undefined;
  if (pair && isScalar(pair.key)) pair.key.value = name;
}

export function blankFlow(name: string): string {
  const source =
    "name: x\nslots: {}\nstart: done\nnodes:\n  done:\n    type: end\n    say: Thank you.\n";
  return edited(source, (document) => document.set("name", name));
}
