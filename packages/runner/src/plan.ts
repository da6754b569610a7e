import type { Billing, SubjectSpec } from "@are-sim/agents";
import { type EpisodeOptions, type JsonObject, merged } from "@are-sim/core";

export const FORMAT_VERSION = 1;

/** Where a scenario comes from. */
export interface ScenarioSource {
  id: string;
  /** The module that registers it, unless it is built in. */
  file?: string;
}

/** One scenario with one set of parameters and inputs. */
export interface Case {
  source: ScenarioSource;
  params: JsonObject;
  /** The hash under which its captured inputs are stored. */
  inputs: string | null;
  fingerprint: string;
  /** Another fingerprint that a stored run may have for the same task. */
  alias?: string;
  /** In place of the subject's model and the run's limits. */
  model?: string;
  limits?: Partial<Pick<Limits, "maxSteps" | "timeoutSeconds">>;
  /** Names its files, in a run with one subject. */
  fileName?: string;
}

export interface Limits {
  maxSteps: number;
  timeoutSeconds: number;
  maxCostUsd: number;
  maxUnpricedTokens: number;
  concurrency: number;
  /** The same over all workers. Unless the user has set it, only their slots limit a run. */
  concurrencyOnWorkers?: number;
}

export interface RunSettings {
  subjects: SubjectSpec[];
  repeat: number;
  /** The k of pass@k and pass^k. */
  passK?: number;
  seed: number;
  generationTime: "fixed" | "measured";
  provider?: string;
  endpoint?: string;
  billing?: Billing;
  judgeModel?: string;
  judgeEndpoint?: string;
  limits: Limits;
}

/** All that a run needs to be carried out again, and no secret. It is stored as run.json. */
export interface RunPlan extends RunSettings {
  version: number;
  cases: Case[];
  /** By subject: what must not change when the run is resumed. */
  identities?: Record<string, string | undefined>;
  replay?: ReplaySource;
  /** Set when a command such as `are suite` made the cases, and alone can make them again. */
  frontEnd?: { command: string; settings: unknown };
}

/** The run that a replay plays again. */
export interface ReplaySource {
  path: string;
  episode?: number;
  forkAfterSteps?: number;
}

/** One cell of the matrix, as plain JSON. */
export interface EpisodeSpec extends Case {
  /** Its place in the run, from 1. */
  number: number;
  agent: SubjectSpec;
  seed: number;
  sample: number;
  isRepeated: boolean;
}

export function episodeCount({ cases, subjects, repeat }: RunPlan): number {
  return cases.length * subjects.length * repeat;
}

/** Sample by sample, so that a run which is cut short has treated every model alike. */
export function* episodesOf({ cases, subjects, repeat, seed }: RunPlan): Generator<EpisodeSpec> {
  let number = 0;
  for (let sample = 1; sample <= repeat; sample++) {
    for (const testCase of cases) {
      for (const agent of subjects)
        yield merged(testCase, {
          number: ++number,
          agent: merged(agent, { model: testCase.model ?? agent.model }),
          seed,
          sample,
          isRepeated: repeat > 1,
        });
    }
  }
}

export function episodeOptionsOf(
  { limits, generationTime }: RunPlan,
  { params, seed, source, limits: own }: EpisodeSpec,
): EpisodeOptions {
  const { maxSteps, timeoutSeconds } = merged(limits, own ?? {});
  return {
    params,
    seed,
    maxSteps,
    timeoutSeconds,
    generationTime,
    locatesEvents: source.file !== undefined,
    recordsAftermath: true,
  };
}

export function isAreFile(path: string | undefined): path is string {
  return path !== undefined && /\.json$/i.test(path);
}
