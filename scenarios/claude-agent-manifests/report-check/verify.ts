import { posix } from "node:path";
import { groupBy } from "../group-by.ts";
import type { RuleId } from "../rules/catalog.ts";
import { compareFindings, type Finding, finding, pairIdentityOf } from "../rules/finding.ts";
import type { ClaimKind } from "../rules/model-rules.ts";
import { findQuote, type Span } from "../rules/quotes.ts";
import { clip } from "../text.ts";
import type { Claim } from "./report-data.ts";
import { plainLine, tokenize } from "./tokens.ts";

/** A file as the model was given it. */
export interface ShownFile {
  path: string;
  text: string;
  name?: string | null;
}

export interface CheckedClaim extends Claim {
  /** None if the claim is about no file that the model was given. */
  path?: string;
  /** The paths of `other`. */
  others: string[];
  /** Where its quote is. A claim that has one is verified. */
  span?: Span;
}

/** The rules that report what a kind of claim does. */
const RULES_OF: Readonly<Partial<Record<ClaimKind, readonly RuleId[]>>> = {
  vague: ["vague-description", "missing-description"],
  overlap: ["overlap"],
  broad: ["broad-tools", "inherited-tools", "read-only-can-write"],
};
const TOLD_BY_KIND = new Set(Object.values(RULES_OF).flat());
const MAX_TEXT = 600;

/** Finds a file by its path in the sandbox, or else by a path, file name or name that only it has. */
export function fileFinder<File extends ShownFile>(
  files: readonly File[],
  folder: string,
): (given: string) => File | undefined {
  const keys: ((file: File) => string)[] = [
    ({ path }) => `${folder}/${path}`,
    ({ path }) => path,
    ({ path }) => posix.basename(path),
    ({ path, name }) => name ?? path,
    ({ path }) => posix.parse(path).name,
  ];
  const indexes = keys.map((key) => groupBy(files, (file) => plainLine(key(file))));
  return (given) => {
    const wanted = plainLine(given.trim()).replace(/^\.?\/|:\d+(?:[-:]\d+)?$/g, "");
    const found = indexes.map((index) => index.get(wanted)).find(Boolean);
    return found?.length === 1 ? found[0] : undefined;
  };
}

export function checkQuotes(claims: readonly Claim[], find: (given: string) => ShownFile | undefined): CheckedClaim[] {
  return claims.map((claim) => {
    const file = find(claim.file);
    const others = claim.other.flatMap((given) => find(given)?.path ?? []).filter((path) => path !== file?.path);
    return { ...claim, path: file?.path, others, span: file && findQuote(file.text, claim.quote) };
  });
}

export function pairs(
  { path, others }: Pick<CheckedClaim, "path" | "others">,
  [one = "", other = ""]: readonly (string | undefined)[],
): boolean {
  return (path === one && others.includes(other)) || (path === other && others.includes(one));
}

/** Whether a verified claim says what a rule has found: by its kind, or else by the rule's line or subject. */
export function repeats(claim: CheckedClaim, { rule, path, line, subject }: Finding): boolean {
  const { kind, span } = claim;
  if (!span) return false;
  if (rule === "overlap") return kind === "overlap" && pairs(claim, [path, subject]);
  if (claim.path !== path) return false;
  if (RULES_OF[kind]) return RULES_OF[kind].includes(rule);
  if (TOLD_BY_KIND.has(rule)) return false;
  // The subject is a tool's or an agent's name, which is the same in any language.
  const namesIt = tokenize(plainLine(`${claim.problem} ${claim.quote}`)).some(
    ({ key }) => key === subject?.toLowerCase(),
  );
  return namesIt || (span.line <= line && line <= span.lastLine);
}

/** The verified claims as findings, without those of a kind that a rule has reported for the file. */
export function modelFindings(
  claims: readonly CheckedClaim[],
  files: readonly ShownFile[],
  byRules: readonly Finding[],
): Finding[] {
  const textAt = new Map(files.map(({ path, text }) => [path, text]));
  const known = groupBy(byRules, ({ path }) => path);
  const findings = claims.flatMap((claim): Finding[] => {
    const { kind, path, others, span, severity } = claim;
    if (!path || !span) return [];
    const near = [path, ...others].flatMap((file) => known.get(file) ?? []);
    if (RULES_OF[kind] && near.some((found) => repeats(claim, found))) return [];
    const quote = clip(claim.quote, MAX_TEXT);
    const partners = kind === "overlap" && others.length > 0 ? ` With ${others.join(", ")}.` : "";
    // The line, since a model seldom quotes the very same words twice.
    const evidence = clip(textAt.get(path)?.split("\n")[span.line - 1] ?? "", 80);
    const subject = kind === "overlap" ? others.toSorted()[0] : RULES_OF[kind] ? undefined : evidence;
    const message = `${clip(claim.problem, MAX_TEXT)}${partners} It quotes: "${quote}"`.trim();
    const details = { line: span.line, severity, subject, message, fix: clip(claim.fix, MAX_TEXT) || undefined };
    return [{ ...finding(`model-${kind}`, { path }, details), source: "model", quote }];
  });
  return [...groupBy(findings.sort(compareFindings), pairIdentityOf).values()].map(([worst]) => worst as Finding);
}
