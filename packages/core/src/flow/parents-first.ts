export interface GraphNode<Node> {
  /** Its index among the nodes. */
  readonly order: number;
  /** How many parents it has. */
  readonly waitingFor: number;
  readonly children: readonly Node[];
}

/** Never a node before its parents. Those that wait on a cycle, or on a node that is not there, are left out. */
export function parentsFirst<Node extends GraphNode<Node>>(nodes: readonly Node[]): Node[] {
  const unmet = nodes.map((node) => node.waitingFor);
  const sorted = nodes.filter((node) => node.waitingFor === 0);
  for (const node of sorted) {
    for (const child of node.children) {
      if (--(unmet[child.order] as number) === 0) sorted.push(child);
    }
  }
  return sorted;
}
