import dagre from "@dagrejs/dagre";
import type { FlowData } from "../editing/document";
import { allExits, START } from "../editing/exits";
import type { StepTypes } from "../editing/stepTypes";

export const STEP_WIDTH = 236;
// How far a line that climbs first runs on downwards, so that it bends clear of its step.
const CLIMB_PULL = 44;

export interface Point {
  x: number;
  y: number;
}
export interface Box extends Point {
  width: number;
  height: number;
}
export interface Route {
  from: string;
  to: string;
  label: string;
  /** Between its ends, clear of other steps. */
  bends: Point[];
}

export function layOut(types: StepTypes, flow: FlowData, stepHeight: number) {
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({ nodesep: 40, ranksep: 40, edgesep: 30 });
  graph.setNode(START, { width: 76, height: 28 });
  for (const id of Object.keys(flow.nodes))
    graph.setNode(id, { width: STEP_WIDTH, height: stepHeight });
  const links = allExits(types, flow).flatMap(({ from, label, to }) =>
    to && Object.hasOwn(flow.nodes, to) ? [{ from, to, label }] : [],
  );
  for (const { from, to, label } of links) graph.setEdge(from, to, {}, label);
  dagre.layout(graph);

  const boxes = new Map<string, Box>();
  for (const id of graph.nodes()) {
    const { x, y, width, height } = graph.node(id) as Box;
    boxes.set(id, { x: x - width / 2, y: y - height / 2, width, height });
  }
  const routes = links.map((link): Route => {
    const { points } = graph.edge(link.from, link.to, link.label) as { points: Point[] };
    return { ...link, bends: points.length > 3 ? points.slice(1, -1) : [] };
  });
  return { boxes, routes };
}

/** Leaves downwards and arrives from above, whichever way it runs in between. */
export function curveThrough(from: Point, bends: Point[], to: Point): string {
  const climbs = to.y < from.y;
  const beside = { x: Math.max(from.x, to.x) + STEP_WIDTH * 0.7 };
  const via =
    !climbs || bends.length
      ? bends
      : [
          { ...beside, y: from.y },
          { ...beside, y: to.y },
        ];
  const points = [from, ...via, to];
  const heading = (index: number) => (climbs && index > 0 && index < points.length - 1 ? -1 : 1);
  const pieces = points.slice(1).map((end, index) => {
    const start = points[index] ?? from;
    const pull = Math.max(Math.abs(end.y - start.y) / 2, climbs ? CLIMB_PULL : 0);
    return `C${start.x},${start.y + pull * heading(index)} ${end.x},${end.y - pull * heading(index + 1)} ${end.x},${end.y}`;
  });
  return `M${from.x},${from.y} ${pieces.join(" ")}`;
}
