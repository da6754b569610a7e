import type { Manifest } from "../fleet/manifest.ts";
import type { RuleId } from "../rules/catalog.ts";
import { betweenNames, type Entry, isListed, type Line } from "./outline.ts";
import { type Reading, within } from "./reading.ts";
import { cellsOf, unmarked } from "./stated-fields.ts";
import { rulesIn } from "./wordings.ts";

/** By the path of the manifest. */
export type ClaimedFindings = ReadonlyMap<string, ReadonlySet<RuleId>>;

/** Stands for a name, with its number on the line, since an agent may well be called overlap-finder. */
const NAME = /\0(\d+)\0/g;
const RESTATED = "role|summary|description|purpose|(?:declared |effective )?tools|model";
const ISSUES = "(?:governance )?(?:issues?|findings?|problems?|concerns?|flags)";
/** Fields that restate the manifest. A role of "finds overlapping bookings" is no finding. */
const RESTATEMENT = new RegExp(`^\\W*(?:${RESTATED})(?: \\(declared\\))?"? ?[:|]`, "i");
const ISSUES_LABEL = new RegExp(`(?:^\\W*|[.,;|·—–)-] ?"?)${ISSUES}"? ?(?:[:|]|$)`, "i");
const YES = /^\W*(?:yes|y|x|true)\b|^[⚠❌🚩]/iu;

/**
 * Which kinds of finding the reports claim for which manifest, whether or not the claim is true. It goes by wording,
 * so it misses some claims.
 */
export function claimedFindings(readings: readonly Reading[]): ClaimedFindings {
  const claimed = new Map<string, Set<RuleId>>();
  for (const reading of readings) {
    for (const [manifest, rules] of claimsIn(reading)) {
      if (rules.length > 0 && reading.scope.has(manifest))
        claimed.set(manifest.path, new Set([...(claimed.get(manifest.path) ?? []), ...rules]));
    }
  }
  return claimed;
}

function* claimsIn({ lines, entries, scope }: Reading): Generator<[Manifest, RuleId[]]> {
  const issuesAt = new Map([...entries.keys()].map((entry) => [entry, issuesLineOf(entry)]));
  const sectionRules = new Map<string, RuleId[]>();
  let hasReachedIssues = false;
  for (const line of lines) {
    const { entry, section } = line;
    const owner = entry && entries.get(entry)?.manifest;
    const issues = entry && issuesAt.get(entry);
    const isHead = line === entry?.lines[0];
    hasReachedIssues = line === issues || (hasReachedIssues && !isHead);
    if (!owner && line.mentions.length === 0) continue;

    const named = line.mentions.map(({ candidates }) => soleOf(candidates, scope));
    const unlisted = named.findIndex((_, at) => !isListed(line, at));
    // In "a, b and c are vague", all three are meant.
    const coheads = isHead ? named.slice(0, unlisted === -1 ? undefined : unlisted) : [];
    const clauses = clausesOf(line, issues !== undefined && !hasReachedIssues, line === issues);
    let subjects: (Manifest | undefined)[] = [];
    let isSilent = true;
    for (const clause of clauses) {
      const rules = rulesIn(clause.replace(NAME, "it"));
      const here = [...clause.matchAll(NAME)].map(([, at]) => named[Number(at)]);
      if (here.length > 0) subjects = here;
      if (rules.length === 0) continue;
      isSilent = false;
      // A line of prose may go on to other agents than the one that it starts with.
      const isOwners = owner && (issues || !isHead || here.length === 0 || !/^\W*\0/.test(clause) || here[0] === owner);
      const accused = isOwners ? [owner, ...(issues ? [] : coheads)] : subjects;
      for (const manifest of accused) if (manifest) yield [manifest, rules];
      if (rules.includes("overlap")) for (const manifest of subjects) if (manifest) yield [manifest, ["overlap"]];
    }

    // Under "## Overlaps", a line of names alone is a claim.
    if (!sectionRules.has(section)) sectionRules.set(section, rulesIn(unmarked(section)));
    const inherited = sectionRules.get(section) ?? [];
    // A heading that lists every kind of flaw announces the entries below, and accuses none of them.
    if (named.length === 0 || (issues && isHead) || (!isSilent && inherited.length > 2)) continue;
    for (const manifest of [owner, ...named]) if (manifest) yield [manifest, inherited];
  }
}

function issuesLineOf({ lines }: Entry): Line | undefined {
  return lines.find(
    ({ text, header }) => ISSUES_LABEL.test(unmarked(text)) || ISSUES_LABEL.test(unmarked(header ?? "")),
  );
}

/** The parts of a line that may hold a claim. Where an entry has a place for issues, its other fields hold none. */
function clausesOf(line: Line, isBeforeIssues: boolean, holdsIssues: boolean): string[] {
  const text = unmarked(betweenNames(line).reduce((joined, piece, at) => `${joined}\0${at - 1}\0${piece}`));
  const label = holdsIssues ? ISSUES_LABEL.exec(text) : null;
  const isRestatement = RESTATEMENT.test(text) && (isBeforeIssues || !/[(—–]|\b(?:too|vague)\b/.test(text));
  let parts = [text];
  if (label) parts = [text.slice(label.index + label[0].length)];
  else if (isRestatement && (isBeforeIssues || line.depth <= (line.entry?.lines[1]?.depth ?? Infinity))) parts = [];
  else if (line.header !== undefined) parts = [cellsAsText(text, unmarked(line.header), holdsIssues)];
  return parts.flatMap((part) => part.split(/[.;] |<br ?\/?>/));
}

/** A column that is headed by a kind of flaw claims it wherever a cell says yes or names an agent. */
function cellsAsText(row: string, header: string, hasIssues: boolean): string {
  const titles = cellsOf(header);
  const cells = cellsOf(row).map((cell, at) => {
    const title = titles[at] ?? "";
    if (rulesIn(title).length > 0 && (YES.test(cell) || cell.includes("\0"))) return `${title} ${cell}`;
    return RESTATEMENT.test(`${title}:`) && (hasIssues || /^(?:role|purpose|summary)/i.test(title)) ? "" : cell;
  });
  return cells.join(" — ");
}

/** The one manifest that a name can mean within the scope. */
function soleOf(candidates: ReadonlySet<Manifest>, scope: ReadonlySet<Manifest>): Manifest | undefined {
  const members = within(candidates, scope);
  return members.length === 1 ? members[0] : undefined;
}
