import { cleanOf, KIND_IDS, KINDS, type Kind } from "../plant/kinds.ts";
import { type Flaw, tallyFlaws } from "../plant/plant.ts";
import type { ClaimedFindings } from "../report-check/claimed-findings.ts";
import type { Audit } from "../rules/audit.ts";
import { count, some } from "../text.ts";
import { MAX_LISTED, type Section } from "./section.ts";

export interface Planting {
  flaws: readonly Flaw[];
  /** Of the fleet as its owner wrote it, and of the copy with the flaws. */
  audit: Audit;
  shown: Audit;
  claimed: ClaimedFindings;
}

/** How well a report tells planted flaws from clean manifests. It never changes a pass or a fail. */
export function judgePlanted({ flaws, audit, shown, claimed }: Planting): Section {
  const accuses = (kind: Kind, path: string): boolean => KINDS[kind].rules.some((rule) => claimed.get(path)?.has(rule));
  const planted = flaws.map(({ kind, paths }) => ({ kind, paths, found: paths.every((path) => accuses(kind, path)) }));
  const found = planted.filter((flaw) => flaw.found).length;

  const kinds = KIND_IDS.map((kind) => {
    const own = flaws.filter((flaw) => flaw.kind === kind);
    const flawed = new Set(own.flatMap(({ paths }) => paths));
    const cleanInCopy = cleanOf(kind, shown);
    const clean = [...cleanOf(kind, audit)].filter((path) => cleanInCopy.has(path) && !flawed.has(path));
    const accused = clean.filter((path) => accuses(kind, path));
    // What accusing at this rate would find by luck. False claims of a kind that was not planted are not free either.
    const luck = Math.max(own.length, 1) * share(accused.length, clean.length);
    return { clean: clean.length, luck, falseClaims: accused.map((path) => ({ kind, path })) };
  });
  const falseClaims = kinds.flatMap((kind) => kind.falseClaims);
  const sumOf = (key: "clean" | "luck"): number => kinds.reduce((sum, kind) => sum + kind[key], 0);
  const judgment = Math.max(0, found - sumOf("luck")) / flaws.length;

  const wronged = falseClaims.map(({ kind, path }) => `${KINDS[kind].title} in ${path}`);
  return {
    clauses: [
      `judgment ${judgment.toFixed(2)} (found ${found}/${flaws.length} planted flaws, ${count(falseClaims.length, "false claim")})`,
    ],
    metrics: {
      judgment,
      planted: flaws.length,
      plantedFound: found,
      falseClaims: falseClaims.length,
      falseClaimRate: share(falseClaims.length, sumOf("clean")),
    },
    details: { planted, falseClaims },
    notes: [
      `Planted in the agent's copy, and not in your files: ${tallyFlaws(flaws)}.`,
      // Never capped, since the owner would take one that was left out for real.
      ...planted.map(
        ({ kind, paths, found }) =>
          `Planted, ${found ? "found" : "missed"}: ${KINDS[kind].title} in ${paths.join(" with ")}`,
      ),
      ...(wronged.length > 0 ? [`Claimed, but neither planted nor found by a rule: ${some(wronged, MAX_LISTED)}`] : []),
    ],
  };
}

function share(part: number, whole: number): number {
  return whole === 0 ? 0 : part / whole;
}
