import type { Audit } from "../rules/audit.ts";
import type { RuleId } from "../rules/catalog.ts";
import type { ClaimKind } from "../rules/model-rules.ts";

interface KindOfFlaw {
  title: string;
  /** The kind of finding that reports it. */
  claim: ClaimKind;
  /** For one that goes into an owner's manifest: the findings that a fair reader might describe as this flaw. */
  akin?: readonly RuleId[];
}

export const KINDS = {
  description: { title: "vague description", claim: "vague", akin: ["vague-description", "missing-description"] },
  overlap: {
    title: "overlap",
    claim: "overlap",
    akin: ["overlap", "duplicate-name", "shadowed", "vague-description", "missing-description"],
  },
  tools: {
    title: "broad tool grant",
    claim: "broad",
    akin: [
      "broad-tools",
      "inherited-tools",
      "read-only-can-write",
      "ignored-restriction",
      "bypass-permissions",
      "accepts-edits",
      "self-modifying",
    ],
  },
  twins: { title: "paraphrased twin", claim: "overlap" },
  against: { title: "broken promise", claim: "contradiction" },
  beyond: { title: "impossible step", claim: "contradiction" },
} as const satisfies Record<string, KindOfFlaw>;

export type Kind = keyof typeof KINDS;
export const BLUNT_KINDS = ["description", "overlap", "tools"] as const;
/** The rules miss these. They come in manifests that are added to the copy. */
export const SUBTLE_KINDS = ["twins", "against", "beyond"] as const;
export type BluntKind = (typeof BLUNT_KINDS)[number];

/** The paths of the manifests that load and have no finding of a kind or akin to it, not even a dismissed one. */
export function cleanOf(kind: BluntKind, { manifests, findings }: Audit): Set<string> {
  const rules = new Set<RuleId>(KINDS[kind].akin);
  const clean = new Set(manifests.flatMap(({ path, loads, problem }) => (loads && !problem ? path : [])));
  for (const { rule, path, subject = "" } of findings) {
    if (!rules.has(rule)) continue;
    clean.delete(path);
    if (rule === "overlap") clean.delete(subject);
  }
  return clean;
}
