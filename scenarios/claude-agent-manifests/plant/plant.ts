import { SetupError } from "are-sim";
import type { FleetFile } from "../fleet/inputs.ts";
import { type Manifest, roleOf } from "../fleet/manifest.ts";
import { groupBy } from "../group-by.ts";
import type { Audit } from "../rules/audit.ts";
import { termsOf } from "../rules/terms.ts";
import { count } from "../text.ts";
import { Chance } from "./chance.ts";
import { madeBroad, madeToOverlap, madeVague } from "./flaws.ts";
import { cleanOf, KIND_IDS, KINDS, type Kind } from "./kinds.ts";

export interface Flaw {
  kind: Kind;
  /** The file that was changed, and for an overlap then the one whose job it took on. */
  paths: string[];
  /** The changed file. */
  file: FleetFile;
}

interface Ground {
  /** The manifests that may take a flaw of the kind, in the order in which they are tried. */
  candidates: readonly Manifest[];
  /** The paths that have a flaw already. The kinds share it, so that no manifest gets two. */
  taken: ReadonlySet<string>;
  batchOf: ReadonlyMap<Manifest, number>;
  chance: Chance;
}

/** Bounds the search for a partner, however large a batch is. */
const PARTNERS_TRIED = 32;

/**
 * Chooses flaws for a fleet that is read in these batches. The kinds take turns, and one that runs out of room leaves
 * its turns to the others.
 */
export function chooseFlaws(audit: Audit, batches: readonly Manifest[][], wanted: number, seed: number): Flaw[] {
  const chance = new Chance(seed);
  const taken = new Set<string>();
  const batchOf = new Map(batches.flatMap((batch, at) => batch.map((manifest) => [manifest, at] as const)));
  const queue = chance.shuffle("kinds", KIND_IDS).map((kind) => {
    const candidates = chance.shuffle(kind, candidatesFor(kind, audit), ({ path }) => path);
    // At least half stay clean, or accusing them all would be close to the truth.
    const room = Math.floor(cleanOf(kind, audit).size / 2);
    return { room, source: SOURCES[kind]({ candidates, taken, batchOf, chance }) };
  });

  const flaws: Flaw[] = [];
  for (const { room, source } of queue) {
    const { value: flaw } = source.next();
    if (!flaw || flaw.paths.length > room) continue;
    for (const path of flaw.paths) taken.add(path);
    if (flaws.push(flaw) === wanted) return flaws;
    queue.push({ room: room - flaw.paths.length, source });
  }
  throw new SetupError(
    `plant is ${wanted}, but with seed ${seed} this fleet has room for at most ${flaws.length} (${tallyFlaws(flaws)}): ` +
      "a flaw needs a manifest that loads and is clean of its kind, and half of those are left clean",
  );
}

export function withFlaws(files: readonly FleetFile[], flaws: readonly Flaw[]): FleetFile[] {
  const changed = new Map(flaws.map(({ file }) => [file.path, file]));
  return files.map((file) => changed.get(file.path) ?? file);
}

export function tallyFlaws(flaws: readonly Flaw[]): string {
  return KIND_IDS.map((id) => count(flaws.filter(({ kind }) => kind === id).length, KINDS[id].title)).join(", ");
}

/** A shared name would leave it open which file a report accuses. */
function candidatesFor(kind: Kind, audit: Audit): Manifest[] {
  // A new description must not wipe out a real overlap, and what is clean of overlap has a sound description.
  const clean = cleanOf(kind === "tools" ? kind : "overlap", audit);
  const namesakes = groupBy(audit.manifests, ({ name }) => name);
  return audit.manifests.filter(({ path, name }) => name && clean.has(path) && namesakes.get(name)?.length === 1);
}

/** In real fleets it is agents of a like trade that come to overlap. */
function closestFirst(manifest: Manifest, others: readonly Manifest[]): Manifest[] {
  const own = termsOf(roleOf(manifest));
  return others
    .map((other) => ({ other, shared: [...termsOf(roleOf(other)).keys()].filter((term) => own.has(term)).length }))
    .sort((a, b) => b.shared - a.shared)
    .map(({ other }) => other);
}

const SOURCES: Readonly<Record<Kind, (ground: Ground) => Generator<Flaw, void>>> = {
  *description({ candidates, taken, chance }) {
    let turn = 0;
    for (const manifest of candidates) {
      const changed = !taken.has(manifest.path) && madeVague(manifest, turn, chance);
      if (!changed) continue;
      turn++;
      yield { kind: "description", paths: [manifest.path], file: changed.file };
    }
  },

  *overlap({ candidates, taken, batchOf, chance }) {
    const batches = groupBy(candidates, (manifest) => batchOf.get(manifest));
    for (const manifest of candidates) {
      if (taken.has(manifest.path)) continue;
      const free = batches.get(batchOf.get(manifest))?.filter((other) => other !== manifest && !taken.has(other.path));
      for (const other of closestFirst(manifest, free?.slice(-PARTNERS_TRIED) ?? [])) {
        const changed = madeToOverlap(manifest, other, chance);
        if (!changed) continue;
        yield { kind: "overlap", paths: [manifest.path, other.path], file: changed.file };
        break;
      }
    }
  },

  *tools({ candidates, taken, chance }) {
    for (const manifest of candidates) {
      const changed = !taken.has(manifest.path) && madeBroad(manifest, chance);
      if (changed) yield { kind: "tools", paths: [manifest.path], file: changed.file };
    }
  },
};
