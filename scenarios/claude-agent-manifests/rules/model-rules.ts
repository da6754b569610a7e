import type { Rule } from "./rule.ts";

export const CLAIM_KINDS = ["vague", "overlap", "broad", "contradiction", "unsafe", "other"] as const;
export type ClaimKind = (typeof CLAIM_KINDS)[number];

const FIX = "Judge it yourself: code has checked only that the quote is in the file.";
const opinion = (title: string): Rule => ({ title: `A model's finding: ${title}`, severity: "medium", fix: FIX });

/** What a model finds. These fail a run only on request. */
export const MODEL_RULES: Readonly<Record<`model-${ClaimKind}`, Rule>> = {
  "model-unsafe": opinion("unsafe instruction"),
  "model-contradiction": opinion("contradiction"),
  "model-broad": opinion("broad grant"),
  "model-overlap": opinion("overlap"),
  "model-vague": opinion("vague description"),
  "model-other": opinion("other problem"),
};

export function isByModel({ rule }: { rule: string }): boolean {
  return Object.hasOwn(MODEL_RULES, rule);
}
