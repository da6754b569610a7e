import { lineOfKey, type Manifest, roleOf } from "../fleet/manifest.ts";
import { groupBy } from "../group-by.ts";
import { compareText, some } from "../text.ts";
import { type Finding, finding } from "./finding.ts";
import { termsOf } from "./terms.ts";

const MIN_SIMILARITY = 0.5;
const MIN_SHARED_TERMS = 3;
/** How many holders of a term are looked at on each side. It keeps the search linear when thousands are alike. */
const NEIGHBOURS = 32;
const FINALISTS = 4;
/** Fleets written from one template share these, whatever their agents do. */
const BOILERPLATE = termsOf(
  "architecting building creating designing developing implementing optimizing managing end systems applications " +
    "advanced complex best practices production ready ranging",
);

interface Profile {
  manifest: Manifest;
  role: string;
  terms: Map<string, string>;
  /** For each of its terms: the profiles that hold it, and this one's place among them. */
  postings: { holders: Profile[]; place: number }[];
  weight: number;
  /** Scratch space for the search. */
  score: number;
}

interface Match {
  other: Profile;
  similarity: number;
  shared: string[];
}

/** Pairs each agent with the one whose description is most like its own, by cosine with rare words weighted up. */
export function* checkOverlap(manifests: readonly Manifest[]): Generator<Finding> {
  const profiles = manifests
    .filter(({ loads }) => loads)
    .map((manifest): Profile => {
      const role = roleOf(manifest);
      const terms = termsOf(role);
      for (const stem of BOILERPLATE.keys()) terms.delete(stem);
      return { manifest, role, terms, postings: [], weight: 0, score: 0 };
    })
    // Descriptions that start alike become neighbours.
    .sort((a, b) => compareText(a.role, b.role));
  const holdersOf = indexTerms(profiles);
  const weigh = (holders: readonly Profile[] = []): number => 1 + Math.log(profiles.length / holders.length);
  for (const profile of profiles) for (const { holders } of profile.postings) profile.weight += weigh(holders);

  const copiesOf = groupBy(profiles, ({ role }) => role);

  for (const profile of profiles) {
    // Every copy points to the first, so that a family of copies reads as one.
    const original = copiesOf
      .get(profile.role)
      ?.slice(0, FINALISTS)
      .find((copy) => !areNamesakes(copy, profile));
    if (original && profile.terms.size >= MIN_SHARED_TERMS) {
      yield report(profile, original, `Its description is the same as that of ${original.manifest.path}.`);
      continue;
    }
    const [best] = finalistsFor(profile, weigh)
      .map((other): Match => {
        const shared = [...profile.terms.keys()].filter((term) => other.terms.has(term));
        const weight = shared.reduce((sum, term) => sum + weigh(holdersOf.get(term)), 0);
        return { other, shared, similarity: weight / Math.sqrt(profile.weight * other.weight) };
      })
      .filter(({ similarity, shared }) => similarity >= MIN_SIMILARITY && shared.length >= MIN_SHARED_TERMS)
      .sort((a, b) => b.similarity - a.similarity);
    if (best) yield report(profile, best.other, evidenceOf(profile, best));
  }
}

function indexTerms(profiles: readonly Profile[]): Map<string, Profile[]> {
  const holdersOf = new Map<string, Profile[]>();
  for (const profile of profiles) {
    for (const term of profile.terms.keys()) {
      const holders = holdersOf.get(term) ?? [];
      holdersOf.set(term, holders);
      profile.postings.push({ holders, place: holders.push(profile) - 1 });
    }
  }
  return holdersOf;
}

function finalistsFor(profile: Profile, weigh: (holders: readonly Profile[]) => number): Profile[] {
  const candidates: Profile[] = [];
  for (const { holders, place } of profile.postings) {
    const weight = weigh(holders);
    const end = Math.min(holders.length, place + NEIGHBOURS + 1);
    for (let index = Math.max(0, place - NEIGHBOURS); index < end; index++) {
      const other = holders[index] as Profile;
      if (other.score === 0) candidates.push(other);
      other.score += weight;
    }
  }
  const finalists: { other: Profile; rank: number }[] = [];
  for (const other of candidates) {
    const rank = other.score / Math.sqrt(other.weight);
    other.score = 0;
    if (rank <= (finalists[FINALISTS - 1]?.rank ?? 0) || areNamesakes(other, profile)) continue;
    finalists.push({ other, rank });
    finalists.sort((a, b) => b.rank - a.rank).splice(FINALISTS);
  }
  return finalists.map(({ other }) => other);
}

/** Those are reported as duplicates or as shadowed. */
function areNamesakes(a: Profile, b: Profile): boolean {
  return a.manifest.agentType === b.manifest.agentType;
}

function evidenceOf({ terms }: Profile, { other, similarity, shared }: Match): string {
  const words = some(
    shared.map((term) => terms.get(term) as string),
    6,
  );
  return `Its description is ${Math.round(similarity * 100)}% like that of ${other.manifest.path}; both say ${words}.`;
}

function report({ manifest }: Profile, other: Profile, message: string): Finding {
  return finding("overlap", manifest, {
    line: lineOfKey(manifest, "description"),
    message,
    subject: other.manifest.path,
  });
}
