import { lineOfKey, type Manifest, roleOf } from "../fleet/manifest.ts";
import { compareText, some } from "../text.ts";
import { type Finding, finding } from "./finding.ts";
import { termsOf } from "./terms.ts";

const MIN_SIMILARITY = 0.5;
const MIN_SHARED_TERMS = 3;
/** How many holders of a term are looked at on each side. It keeps the search linear when thousands are alike. */
const NEIGHBOURS = 32;
const FINALISTS = 4;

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
      return { manifest, role, terms: termsOf(role), postings: [], weight: 0, score: 0 };
    })
    // Descriptions that start alike become neighbours.
    .sort((a, b) => compareText(a.role, b.role));
  const holdersOf = indexTerms(profiles);
  const weigh = (holders: readonly Profile[] = []): number => 1 + Math.log(profiles.length / holders.length);
  for (const profile of profiles) for (const { holders } of profile.postings) profile.weight += weigh(holders);

  for (const profile of profiles) {
    const [best] = finalistsFor(profile, weigh)
      .map((other): Match => {
        const shared = [...profile.terms.keys()].filter((term) => other.terms.has(term));
        const weight = shared.reduce((sum, term) => sum + weigh(holdersOf.get(term)), 0);
        return { other, shared, similarity: weight / Math.sqrt(profile.weight * other.weight) };
      })
      .filter(({ similarity, shared }) => similarity >= MIN_SIMILARITY && shared.length >= MIN_SHARED_TERMS)
      .sort((a, b) => b.similarity - a.similarity);
    if (best) yield describe(profile, best);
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
    // Namesakes are reported as duplicates or as shadowed.
    if (rank <= (finalists[FINALISTS - 1]?.rank ?? 0) || other.manifest.agentType === profile.manifest.agentType)
      continue;
    finalists.push({ other, rank });
    finalists.sort((a, b) => b.rank - a.rank).splice(FINALISTS);
  }
  return finalists.map(({ other }) => other);
}

function describe({ manifest, role, terms }: Profile, { other, similarity, shared }: Match): Finding {
  const { path } = other.manifest;
  const words = shared.map((term) => terms.get(term) as string);
  const message =
    role === other.role
      ? `Its description is the same as that of ${path}.`
      : `Its description is ${Math.round(similarity * 100)}% like that of ${path}; both say ${some(words, 6)}.`;
  return finding("overlap", manifest, { line: lineOfKey(manifest, "description"), message, subject: path });
}
