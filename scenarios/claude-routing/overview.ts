import { type Details, type Inputs, NONE } from "./inputs.ts";

interface Episode {
  subject: string;
  /** The hash of its inputs. */
  inputs: string;
  params: { path?: string };
  /** Only one with a verdict has any. */
  details: unknown;
}

/** How often each was picked for the requests of each. `null` stands for none. */
type Counts = Map<string | null, Map<string | null, number>>;

interface Tally extends Omit<Episode, "details"> {
  counts: Counts;
  picked: Set<string>;
}

interface Overview {
  title: string;
  table: string[][];
  lines: string[];
  data: object;
}

/** For each subject and set-up: who takes whose requests, who is never picked, and how often none is. */
export function routingOverviews(episodes: Iterable<Episode>, inputsOf: (hash: string) => unknown): Overview[] {
  const tallies = new Map<string, Tally>();
  for (const { details, ...episode } of episodes) {
    if (!details) continue;
    const { expected, picked, kind } = details as Details;
    const key = `${episode.inputs} ${episode.subject}`;
    const tally: Tally = tallies.get(key) ?? { ...episode, counts: new Map(), picked: new Set() };
    const takers = tally.counts.get(expected) ?? new Map<string | null, number>();
    tally.counts.set(expected, takers.set(picked, (takers.get(picked) ?? 0) + 1));
    tally.picked.add(`${kind} ${picked}`);
    tallies.set(key, tally);
  }
  return [...tallies.values()].map((tally) => overviewOf(tally, inputsOf(tally.inputs) as Inputs));
}

function overviewOf({ subject, params: { path }, counts, picked }: Tally, { routes }: Inputs): Overview {
  const picks = [...counts].flatMap(([expected, takers]) =>
    [...takers].map(([taker, count]) => ({ expected, picked: taker, count })).sort((a, b) => b.count - a.count),
  );
  const sum = (some: typeof picks): number => some.reduce((total, { count }) => total + count, 0);
  const rows = [...counts.keys()].map((expected) => {
    const own = picks.filter((pick) => pick.expected === expected);
    const others = own.filter((pick) => pick.picked !== expected);
    const takers = others.map((pick) => `${pick.picked ?? NONE} (${pick.count})`).join(", ");
    return [expected ?? NONE, `${sum(own) - sum(others)}/${sum(own)}`, takers || "-"];
  });
  const unpicked = routes.filter(
    ({ kind, name, line, isBuiltIn }) => line && !isBuiltIn && !picked.has(`${kind} ${name}`),
  );
  const neverPicked = unpicked.map(({ name }) => name);
  const none = picks.filter((pick) => pick.picked === null);
  const wronglyNone = sum(none.filter(({ expected }) => expected !== null));
  const listed = (label: string, names: string[]): string[] =>
    names.length > 0 ? [`${label}: ${names.join(", ")}.`] : [];
  return {
    title: `Routing: ${subject}${path === undefined ? "" : ` in ${path}`}`,
    table: [["Expected", "Picked", "Taken by"], ...rows],
    lines: [
      ...listed(
        "Never picked, though expected",
        neverPicked.filter((name) => counts.has(name)),
      ),
      ...listed(
        "Never picked, and in no case",
        neverPicked.filter((name) => !counts.has(name)),
      ),
      `None was picked in ${sum(none)} of ${sum(picks)}, and in ${wronglyNone} of those an agent or skill was expected.`,
    ],
    data: { subject, path, judged: sum(picks), picks, neverPicked, pickedNone: sum(none) },
  };
}
