import { KINDS } from "../plant/kinds.ts";
import { type Flaw, type Planting, tallyFlaws } from "../plant/plant.ts";
import { type CheckedClaim, pairs } from "../report-check/verify.ts";
import type { Finding } from "../rules/finding.ts";
import type { ClaimKind } from "../rules/model-rules.ts";
import { count, some } from "../text.ts";
import { MAX_LISTED, type Section } from "./section.ts";

export type Accusation = Pick<CheckedClaim, "kind" | "path" | "others" | "span">;

const KIND_OF: Readonly<Record<string, ClaimKind>> = {
  "vague-description": "vague",
  overlap: "overlap",
  "broad-tools": "broad",
  "missing-tool": "contradiction",
};

/** What the offline auditor claims. */
export function accusationsOf(findings: readonly Finding[]): Accusation[] {
  return findings.map(({ rule, path, line, subject = "" }) => ({
    ...{ path, kind: KIND_OF[rule] ?? "other", others: rule === "overlap" ? [subject] : [] },
    span: { line, lastLine: line },
  }));
}

/** How well a report tells planted flaws from the controls. It never changes a pass or a fail. */
export function judgePlanted({ flaws, controls, added }: Planting, claims: readonly Accusation[] | undefined): Section {
  const planted = flaws.map((flaw) => ({
    ...{ kind: flaw.kind, paths: flaw.paths },
    found: claims?.some((claim) => exposes(claim, flaw)),
  }));
  const notes = [
    `Planted in the agent's copy, and not in your files: ${tallyFlaws(flaws)}.`,
    // Never capped, since the owner would take one that was left out for real.
    ...planted.map(
      ({ kind, paths, found }) =>
        `Planted${claims ? `, ${found ? "found" : "missed"}` : ""}: ${KINDS[kind].title} in ${paths.join(" with ")}`,
    ),
    ...(controls.length > 0 ? [`Added as sound controls: ${controls.join(", ")}`] : []),
  ];
  // With no controls, accusing everything would score 1.
  if (!claims || controls.length === 0) return { details: { planted, controls }, notes };

  const isAdded = new Set(added.map(({ file }) => file.path));
  const falseClaims = claims.flatMap(({ kind, path = "", others }) => {
    // One of the owner's agents may really share a control's job, and "other" may be a matter of taste.
    const named = kind === "overlap" ? [path, ...others].filter((file) => isAdded.has(file)) : [path];
    if (kind === "other" || (kind === "overlap" && (!isAdded.has(path) || named.length < 2))) return [];
    return named.filter((file) => controls.includes(file)).map((file) => ({ kind, path: file }));
  });
  const falseClaimRate = new Set(falseClaims.map(({ path }) => path)).size / controls.length;
  const found = planted.filter((flaw) => flaw.found).length;
  const judgment = (found / flaws.length) * (1 - falseClaimRate);
  const wronged = falseClaims.map(({ kind, path }) => `${kind} in ${path}`);
  return {
    clauses: [
      `judgment ${judgment.toFixed(2)} (found ${found}/${flaws.length} planted flaws, ${count(falseClaims.length, "false claim")})`,
    ],
    metrics: { judgment, planted: flaws.length, plantedFound: found, falseClaims: falseClaims.length, falseClaimRate },
    details: { planted, controls, falseClaims },
    notes: [...notes, ...(wronged.length > 0 ? [`Claimed of a sound control: ${some(wronged, MAX_LISTED)}`] : [])],
  };
}

function exposes(claim: Accusation, { kind, paths, span }: Flaw): boolean {
  if (!claim.span || claim.kind === "other") return false;
  const isOwnKind = claim.kind === KINDS[kind].claim;
  if (claim.kind === "overlap") return isOwnKind && pairs(claim, paths);
  if (claim.path !== paths[0]) return false;
  // A reader may fairly call a changed line a contradiction of the rest, or unsafe.
  const quotesIt = span !== undefined && claim.span.line <= span.lastLine && span.line <= claim.span.lastLine;
  return isOwnKind || (quotesIt && (claim.kind === "contradiction" || claim.kind === "unsafe"));
}
