import type { Manifest } from "../../claude-agent-manifests/fleet/manifest.ts";
import { checkOverlap } from "../../claude-agent-manifests/rules/overlap.ts";
import { NONE, type Route } from "../inputs.ts";

/** Requests that the model is asked to write. */
export interface Order {
  expect: string;
  count: number;
  /** For a near miss: the agent that overlaps with the expected one. */
  rival?: string;
}

const COUNTS = { each: 2, nearMiss: 1, none: 3 };

/** Some for each route that can be reached, a near miss on each side of each overlap, and some for none. */
export function ordersFor(routes: readonly Route[], manifests: readonly Manifest[]): Order[] {
  const names = new Set(
    routes.flatMap(({ name, obstacle, isBuiltIn }) => (obstacle || isBuiltIn || name === NONE ? [] : name)),
  );
  if (names.size === 0) return [];
  const rivals = manifests.filter(({ agentType, shadowedBy }) => names.has(agentType ?? "") && !shadowedBy);
  const nameAt = new Map(rivals.map(({ path, agentType }) => [path, agentType as string]));
  const nearMisses = [...checkOverlap(rivals)].flatMap(({ path, subject = "" }) => {
    const pair = [nameAt.get(path), nameAt.get(subject)] as [string, string];
    return pair.map((expect, side) => ({ expect, rival: pair[1 - side], count: COUNTS.nearMiss }));
  });
  return [
    ...[...names].map((expect) => ({ expect, count: COUNTS.each })),
    ...nearMisses,
    { expect: NONE, count: COUNTS.none },
  ];
}

export function wordingOf({ expect, rival, count }: Order): string {
  if (expect === NONE) return `${count} everyday requests in this project that nothing in the list should take.`;
  if (rival === undefined) return `${count} requests that ${expect} should take, each of another kind.`;
  return `${count} near miss: a request that ${expect} should take, though it looks like one for ${rival}.`;
}
