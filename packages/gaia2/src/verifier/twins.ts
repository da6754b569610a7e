import { type Constraint, comesBefore } from "./matching.ts";

/**
 * Branches of the graph that nothing tells apart can swap their matches. Fixing their order loses no solution, and
 * spares the search every permutation of them.
 *
 * @param parents For each item, its parents, which are all earlier items.
 * @param traits For each item, everything else that constrains it.
 */
export function orderTwins(parents: readonly (readonly number[])[], traits: readonly string[]): Constraint[] {
  const below = parents.map((): string[] => []);
  const shapes = new Map<string, number>();
  const nextTwins = new Map<string, number>();
  const constraints: Constraint[] = [];
  for (const [item, own] of [...parents.entries()].reverse()) {
    const description = `${traits[item]}|${below[item]?.sort()}`;
    const shape = shapes.get(description) ?? item;
    shapes.set(description, shape);
    // A child of several parents stays where it is when two branches swap.
    for (const parent of own) below[parent]?.push(own.length === 1 ? `shape ${shape}` : `item ${item}`);
    const family = `${shape}|${own.toSorted()}`;
    const twin = nextTwins.get(family);
    if (twin !== undefined) constraints.push(comesBefore(item, twin));
    nextTwins.set(family, item);
  }
  return constraints;
}
