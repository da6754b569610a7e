import { appendFileSync, existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { SetupError } from "@are-sim/core";
import { DIMENSIONS, type Dimension, type Grade } from "@are-sim/grading";
import { FORMAT_VERSION, RunFolder, readJsonLines, weightedKappa } from "@are-sim/runner";
import { commandOf } from "./evaluation.ts";
import type { SweptNote } from "./sweep.ts";

export type Scores = Partial<Record<Dimension, number>>;

/** A note as the latest sweep that judged it saw it. */
export interface JudgedNote extends SweptNote {
  name: string;
  fingerprint: string;
  scores: Grade["scores"];
}

export interface Agreement {
  dimensions: {
    dimension: Dimension;
    pairs: number;
    kappa: number | null /** The judge's score less yours, on average. */;
    bias: number | null;
  }[];
  /** The widest gaps first. */
  disagreements: { name: string; dimension: Dimension; yours: number; judges: number; reason: string }[];
}

const WORST_SHOWN = 5;

/** The user's own scores, beside the judge's. They are kept by note, so they also test the next judge. */
export class Calibration {
  readonly #path: string;
  readonly #judged: JudgedNote[];
  readonly #labels: Map<string, Scores>;

  constructor(runsDir: string, path: string) {
    this.#path = path;
    this.#judged = judgedNotesIn(runsDir);
    if (this.#judged.length === 0)
      throw new SetupError(`${runsDir} holds no sweep with a judge's scores; run are queue eval sweep first`);
    const lines = existsSync(path) ? readJsonLines<{ fingerprint: string; scores: Scores }>(path) : [];
    this.#labels = new Map(lines.map(({ fingerprint, scores }) => [fingerprint, scores]));
  }

  /** In the order of their hashes, which is as good as random and owes nothing to the judge's scores. */
  sample(count: number): JudgedNote[] {
    const unscored = this.#judged.filter(({ fingerprint }) => !this.#labels.has(fingerprint));
    return unscored.sort((a, b) => a.fingerprint.localeCompare(b.fingerprint)).slice(0, count);
  }

  record({ name, fingerprint }: JudgedNote, scores: Scores): void {
    appendFileSync(this.#path, `${JSON.stringify({ version: FORMAT_VERSION, name, fingerprint, scores })}\n`);
    this.#labels.set(fingerprint, scores);
  }

  agreement(): Agreement {
    const pairs = this.#judged.flatMap(({ name, fingerprint, scores }) =>
      scores.flatMap(({ criterion: dimension, score: judges, reason }) => {
        const yours = this.#labels.get(fingerprint)?.[dimension];
        return yours === undefined ? [] : { name, dimension, yours, judges, reason };
      }),
    );
    const gapOf = ({ yours, judges }: (typeof pairs)[0]): number => judges - yours;
    return {
      dimensions: (Object.keys(DIMENSIONS) as Dimension[]).map((dimension) => {
        const own = pairs.filter((pair) => pair.dimension === dimension);
        const bias = own.length > 0 ? own.reduce((sum, pair) => sum + gapOf(pair), 0) / own.length : null;
        return {
          dimension,
          pairs: own.length,
          kappa: weightedKappa(own.map(({ yours, judges }) => [yours, judges])),
          bias,
        };
      }),
      disagreements: pairs
        .filter(gapOf)
        .sort((a, b) => Math.abs(gapOf(b)) - Math.abs(gapOf(a)))
        .slice(0, WORST_SHOWN),
    };
  }
}

function judgedNotesIn(runsDir: string): JudgedNote[] {
  const timeOf = ({ path }: RunFolder): number => statSync(join(path, "run.json")).mtimeMs;
  const sweeps = (existsSync(runsDir) ? readdirSync(runsDir) : [])
    .map((name) => new RunFolder(join(runsDir, name)))
    .filter((folder) => folder.hasPlan && folder.readPlan().frontEnd?.command === commandOf("sweep"))
    .sort((a, b) => timeOf(a) - timeOf(b));
  const latest = new Map<string, JudgedNote>();
  for (const folder of sweeps) {
    const keys = new Map(folder.readPlan().cases.map(({ fingerprint, inputs }) => [fingerprint, inputs]));
    for (const { scenario: name, fingerprint, details } of folder.readEpisodes()) {
      const { scores = [] } = (details ?? {}) as Partial<Grade>;
      if (scores.length > 0)
        latest.set(fingerprint, {
          ...(folder.readInputs(keys.get(fingerprint) ?? null) as SweptNote),
          name,
          fingerprint,
          scores,
        });
    }
  }
  return [...latest.values()];
}
