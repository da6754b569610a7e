import { markdown } from "are-sim";
import { groupBy } from "../group-by.ts";
import type { Audit } from "../rules/audit.ts";
import { RULES, SEVERITIES } from "../rules/catalog.ts";
import type { Finding } from "../rules/finding.ts";
import { count, some } from "../text.ts";

/** The findings of one rule and severity. */
export interface Group {
  /** Like `[high] Will not load (2 files)`. */
  heading: string;
  /** With each overlapping pair once. */
  findings: Finding[];
  paths: string[];
}

/** The findings must be ranked already. */
export function groupFindings(findings: readonly Finding[]): Group[] {
  return [...groupBy(findings, ({ severity, rule }) => `[${severity}] ${RULES[rule].title}`)].map(([title, all]) => {
    const paths = [...new Set(all.map(({ path }) => path))];
    const pairs = groupBy(all, (found) =>
      found.rule === "overlap" ? [found.path, found.subject].sort().join("\0") : found,
    );
    const distinct = [...pairs.values()].map((pair) => pair.at(-1) as Finding);
    return { heading: `${title} (${count(paths.length, "file")})`, findings: distinct, paths };
  });
}

export function tally({ open, findings }: Audit): string {
  const bySeverity = groupBy(open, ({ severity }) => severity);
  const parts = SEVERITIES.flatMap((severity) =>
    bySeverity.has(severity) ? `${bySeverity.get(severity)?.length} ${severity}` : [],
  );
  const dismissed = findings.length - open.length;
  return `${count(open.length, "finding")}${parts.length > 0 ? ` (${parts.join(", ")})` : ""}${dismissed > 0 ? `, and ${dismissed} dismissed` : ""}`;
}

/** A numbered Markdown list with up to `examples` lines for each group. Files with one message share a line. */
export function rankedList(findings: readonly Finding[], examples: number): string {
  return groupFindings(findings)
    .map((group, at) => {
      const marker = `${at + 1}. `;
      const repeats = [...groupBy(group.findings, ({ message }) => message).values()].sort(
        (a, b) => b.length - a.length,
      );
      const shown = repeats.slice(0, examples);
      const fixes = new Set(shown.map(([first]) => first?.fix ?? ""));
      const items = shown.map((same) => {
        const { message, fix } = same[0] as Finding;
        const places = same.slice(0, examples).map(({ path, line }) => markdown.code(`${path}:${line}`));
        return `${some(places, examples, same.length)}: ${markdown.inline(message)}${fixes.size > 1 ? ` ${markdown.inline(fix)}` : ""}`;
      });
      const hidden = repeats.slice(examples).flat().length;
      if (hidden > 0) items.push(`and ${hidden} more`);
      if (fixes.size === 1) items.push(`Fix: ${markdown.inline([...fixes].join(""))}`);
      return [marker + group.heading, ...items.map((item) => `${" ".repeat(marker.length)}- ${item}`)].join("\n");
    })
    .join("\n");
}

export function comparisonLine({ comparison }: Audit): string | undefined {
  if (!comparison) return undefined;
  const { fixed, new: added, stillOpen } = comparison;
  return `Since the earlier run: ${fixed.length} fixed, ${added.length} new, ${stillOpen.length} still open.`;
}
