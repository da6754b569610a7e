import type { Manifest } from "../fleet/manifest.ts";
import { groupBy } from "../group-by.ts";
import type { Candidates, NameIndex } from "./name-index.ts";
import { describesOne, isListed, outline } from "./outline.ts";

/** A report, with its names resolved to manifests. */
export interface Reading {
  named: Set<Manifest>;
  /** Those of them with an entry that says something about them. */
  described: Set<Manifest>;
}

/**
 * Resolves a report's names within its scope. A name that several manifests share covers one of them for each entry or
 * list item that it heads, those in `preferred` first, and mentions of it in prose cover one at most.
 */
export function readReport(
  report: string,
  index: NameIndex,
  scope: ReadonlySet<Manifest>,
  preferred: ReadonlySet<Manifest> = new Set(),
): Reading {
  const reading: Reading = { named: new Set(), described: new Set() };
  const { named, described } = reading;
  const uses = outline(report, index).flatMap((line) =>
    line.mentions.map((mention, at) => {
      const entry = line.entry?.head === mention ? line.entry : undefined;
      return {
        candidates: (entry ?? mention).candidates,
        entry,
        standsAlone: entry !== undefined || isListed(line, at),
      };
    }),
  );
  const pools = [...groupBy(uses, ({ candidates }) => candidates)]
    .map(([candidates, sharing]) => ({ members: within(candidates, scope), sharing }))
    // The least ambiguous go first, so that a bare name is left to cover a file that no path did.
    .sort((a, b) => a.members.length - b.members.length);

  for (const { members, sharing } of pools) {
    const free = members.filter((member) => !named.has(member));
    free.sort((a, b) => Number(preferred.has(b)) - Number(preferred.has(a)));
    const separate = sharing.filter(({ standsAlone }) => standsAlone);
    const covered = Math.max(separate.length, free.length === members.length ? 1 : 0);
    for (const manifest of free.slice(0, covered)) named.add(manifest);
    const entries = separate.filter(({ entry }) => entry && describesOne(entry)).length;
    const undescribed = [...free, ...members].filter((member) => named.has(member) && !described.has(member));
    for (const manifest of [...new Set(undescribed)].slice(0, entries)) described.add(manifest);
  }
  return reading;
}

function within(candidates: Candidates, scope: ReadonlySet<Manifest>): Manifest[] {
  const [smaller, larger] = candidates.size <= scope.size ? [candidates, scope] : [scope, candidates];
  return [...smaller].filter((manifest) => larger.has(manifest));
}
