import type { Manifest } from "../fleet/manifest.ts";
import type { RuleId } from "../rules/catalog.ts";
import { clausesOf, issuesLineOf, NAME } from "./clauses.ts";
import { continuesRun, type Line } from "./outline.ts";
import { type Reading, within } from "./reading.ts";
import { unmarked } from "./stated-fields.ts";
import { rulesIn } from "./wordings.ts";

/** By the path of the manifest. */
export type ClaimedFindings = ReadonlyMap<string, ReadonlySet<RuleId>>;

/** Nobody, for a name that several manifests share. */
type ClaimTarget = Manifest | undefined;

interface Accusation {
  accused: readonly ClaimTarget[];
  rules: readonly RuleId[];
}

/** One kind of flaw answers to two rules at most, such as broad-tools and inherited-tools. */
const RULES_OF_ONE_KIND = 2;

/**
 * Which kinds of finding the reports claim for which manifest, whether or not the claim is true. It goes by wording,
 * so it misses some claims.
 */
export function claimedFindings(readings: readonly Reading[]): ClaimedFindings {
  const claimed = new Map<string, Set<RuleId>>();
  for (const reading of readings) {
    for (const { accused, rules } of accusationsIn(reading)) {
      for (const manifest of accused)
        if (manifest) claimed.set(manifest.path, new Set([...(claimed.get(manifest.path) ?? []), ...rules]));
    }
  }
  return claimed;
}

function* accusationsIn({ lines, entries, scope }: Reading): Generator<Accusation> {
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

    const named = line.mentions.map(({ candidates }) => {
      const members = within(candidates, scope);
      return members.length === 1 ? members[0] : undefined;
    });
    const isProse = isHead && !issues;
    const owners = owner ? [owner, ...(isProse ? named.slice(1, lengthOfFirstRun(line)) : [])] : [];
    const clauses = clausesOf(line, issues, hasReachedIssues);
    const own = [...accusationsOf(clauses, named, owners, isProse)];
    yield* own;

    // Under "## Overlaps", a line of names alone is a claim.
    if (!sectionRules.has(section)) sectionRules.set(section, rulesIn(unmarked(section)));
    const rules = sectionRules.get(section) ?? [];
    // A title may only announce what the entries below it look into.
    const speaksForItself = (isHead && issues) || (own.length > 0 && rules.length > RULES_OF_ONE_KIND);
    if (named.length > 0 && rules.length > 0 && !speaksForItself) yield { accused: [owner, ...named], rules };
  }
}

/** An entry's claims are about its owners, but a line of prose may go on to other agents than it starts with. */
function* accusationsOf(
  clauses: readonly string[],
  named: readonly ClaimTarget[],
  owners: readonly ClaimTarget[],
  isProse: boolean,
): Generator<Accusation> {
  let subjects = owners;
  let lastNamed: ClaimTarget[] = [];
  for (const clause of clauses) {
    const here = [...clause.matchAll(NAME)].map(([, at]) => named[Number(at)]);
    if (here.length > 0) lastNamed = here;
    const startsWithName = /^\W*$/.test(clause.slice(0, clause.search(NAME))) && here.length > 0;
    if (owners.length === 0) subjects = lastNamed;
    else if (isProse && startsWithName && clause !== clauses[0]) subjects = here;
    const rules = rulesIn(clause.replace(NAME, "it"));
    if (rules.length > 0) yield { accused: subjects, rules };
    if (rules.includes("overlap")) yield { accused: lastNamed, rules: ["overlap"] };
  }
}

/** In "a, b and c are vague", all three are meant. */
function lengthOfFirstRun(line: Line): number {
  let length = 1;
  while (continuesRun(line, length)) length++;
  return length;
}
