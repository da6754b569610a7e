import type { Audit } from "../rules/audit.ts";
import type { RuleId } from "../rules/catalog.ts";

interface KindOfFlaw {
  title: string;
  /** A report that claims one of these claims the flaw. */
  rules: readonly RuleId[];
  /** Other findings that a fair reader might describe as this flaw. */
  akin: readonly RuleId[];
}

export const KINDS = {
  description: { title: "vague description", rules: ["vague-description", "missing-description"], akin: [] },
  overlap: {
    title: "overlap",
    rules: ["overlap"],
    akin: ["duplicate-name", "shadowed", "vague-description", "missing-description"],
  },
  tools: {
    title: "broad tool grant",
    rules: ["broad-tools", "inherited-tools"],
    akin: ["read-only-can-write", "ignored-restriction", "bypass-permissions", "accepts-edits", "self-modifying"],
  },
} as const satisfies Record<string, KindOfFlaw>;

export type Kind = keyof typeof KINDS;
export const KIND_IDS = Object.keys(KINDS) as Kind[];

/** The paths of the manifests that load and have no finding of a kind or akin to it, not even a dismissed one. */
export function cleanOf(kind: Kind, { manifests, findings }: Audit): Set<string> {
  const rules = new Set<RuleId>([...KINDS[kind].rules, ...KINDS[kind].akin]);
  const clean = new Set(manifests.flatMap(({ path, loads, problem }) => (loads && !problem ? path : [])));
  for (const { rule, path, subject = "" } of findings) {
    if (!rules.has(rule)) continue;
    clean.delete(path);
    if (rule === "overlap") clean.delete(subject);
  }
  return clean;
}
