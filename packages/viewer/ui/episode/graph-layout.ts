import { Graph, layout, type Point } from "@dagrejs/dagre";
import type { GraphNode } from "../../src/api.ts";

export interface Layout {
  width: number;
  height: number;
  boxes: { node: GraphNode; left: number; top: number; width: number; height: number }[];
  /** SVG paths. */
  edges: string[];
}

const BOX = { width: 200, height: 66 };

function pathThrough([start, ...rest]: Point[]): string {
  const bends = rest.slice(0, -1).map((point, at) => {
    const next = rest[at + 1] as Point;
    const end = at === rest.length - 2 ? next : { x: (point.x + next.x) / 2, y: (point.y + next.y) / 2 };
    return `Q${point.x},${point.y} ${end.x},${end.y}`;
  });
  return `M${start?.x},${start?.y} ${bends.join(" ")}`;
}

/** A parent that another parent already waits for adds nothing to the order, and its long edge would crowd the rest. */
function nearestParents(nodes: readonly GraphNode[]): (node: GraphNode) => string[] {
  const parentsOf = new Map(nodes.map(({ id, parents }) => [id, parents]));
  return ({ parents }) => {
    const implied = new Set(parents.flatMap((parent) => parentsOf.get(parent) ?? []));
    for (const id of implied) for (const parent of parentsOf.get(id) ?? []) implied.add(parent);
    return parents.filter((parent) => parentsOf.has(parent) && !implied.has(parent));
  };
}

/** From the top down. An oracle's call is twice as wide, to have the agent's beside it. */
export function layOut(nodes: readonly GraphNode[], boxWidth = BOX.width): Layout {
  const graph = new Graph();
  graph.setGraph({ ranksep: 32, nodesep: 20, marginx: 12, marginy: 16 });
  // By position, since the library keeps nodes in an object, where an id such as `constructor` is taken.
  const keys = new Map(nodes.map(({ id }, position) => [id, `n${position}`]));
  const drawnParentsOf = nearestParents(nodes);
  for (const [position, node] of nodes.entries()) {
    graph.setNode(`n${position}`, { height: BOX.height, width: node.type === "AGENT" ? boxWidth * 2 : boxWidth });
    for (const parent of drawnParentsOf(node)) graph.setEdge(keys.get(parent) as string, `n${position}`, {});
  }
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    width,
    height,
    boxes: nodes.map((node, position) => {
      const { x = 0, y = 0, width, height } = graph.node(`n${position}`);
      return { node, left: x - width / 2, top: y - height / 2, width, height };
    }),
    edges: graph.edges().map((edge) => pathThrough(graph.edge(edge).points)),
  };
}
