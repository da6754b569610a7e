import { resolve } from "node:path";
import { CUSTOM_ADDRESS, MODEL_LOOPS } from "@are-sim/agents";
import {
  type EpisodeOptions,
  type EpisodeResult,
  type ScenarioClass,
  SetupError,
  scenarioId,
  type TraceRecord,
} from "@are-sim/core";
import { RunFolder } from "../folder/run-folder.ts";
import {
  type EpisodeSpec,
  episodeCount,
  episodeOptionsOf,
  episodesOf,
  type RunPlan,
  type RunSettings,
} from "../plan.ts";
import { restoreCases, type ScenarioLoader } from "../prepare.ts";
import { countOf } from "../report/format.ts";
import { hasVerdict, subjectLabel } from "../results.ts";
import { beginRun, type RunContext } from "../start-run.ts";
import type { RunOutcome } from "../store-results.ts";
import { isAgentStep } from "./recording.ts";
import { replayCast } from "./replay-cast.ts";
import { replayEpisode } from "./replay-episode.ts";

export interface ReplayRequest {
  path: string;
  load: ScenarioLoader;
  outputDir?: string;
  /** Only this one, by its place in results.json, from 1. */
  episode?: number;
  /** Replay this many steps, then go on live: with `model`, or else with the recorded one. */
  fork?: { afterSteps: number; model?: string };
  /** How to reach a live model or judge, and what it may spend. */
  live: Pick<RunSettings, "provider" | "endpoint" | "billing" | "judgeModel" | "judgeEndpoint"> & {
    limits: Partial<RunSettings["limits"]>;
  };
}

/** Replays a stored run into a new run folder, with today's code for its scenarios. */
export async function replayRun(
  { path, load, outputDir, episode, fork, live }: ReplayRequest,
  context: RunContext,
): Promise<RunOutcome> {
  const source = new RunFolder(path);
  const stored = source.readPlan();
  if (stored.frontEnd)
    throw new SetupError(
      `${path} was made by ${stored.frontEnd.command}, whose runs are not replayed; for a suite, use are suite rescore`,
    );
  if (fork && episode === undefined && episodeCount(stored) > 1)
    throw new SetupError(`${path} has several episodes; pick one to fork with --episode`);
  const only = episode !== undefined || fork ? pick(stored, path, episode ?? 1) : undefined;
  if (only && fork && !MODEL_LOOPS.has(only.agent.agent)) {
    throw new SetupError(
      `only an episode of -a default or -a react can be forked, and this one is of ${only.agent.agent}`,
    );
  }

  if (only && fork) requireStepsLeft(source.readTraceOf(only), fork.afterSteps);

  const cases = await restoreCases(only ? [only] : stored.cases, load, source);
  // Only a model of the fork's own leaves the recorded address behind, and only a fork needs the recorded judge live.
  const address = fork?.model
    ? {}
    : { provider: live.provider ?? stored.provider, endpoint: live.endpoint ?? stored.endpoint };
  const judge =
    fork && !live.judgeModel
      ? { judgeModel: stored.judgeModel, judgeEndpoint: stored.judgeEndpoint, billing: live.billing ?? stored.billing }
      : {};
  const replay = { path: resolve(path), episode: only?.number, forkAfterSteps: fork?.afterSteps };
  const plan: RunPlan = {
    ...stored,
    ...live,
    ...address,
    ...judge,
    ...(only && { repeat: 1, subjects: [{ ...only.agent, model: fork?.model ?? only.agent.model }] }),
    limits: { ...stored.limits, ...live.limits },
    cases: cases.map(({ testCase }) => testCase),
    replay,
  };
  const cast = replayCast(plan, replay, context.env);
  const wasCustom = only && stored.identities?.[subjectLabel(only.agent)] === CUSTOM_ADDRESS;
  if (fork && !fork.model && wasCustom && !cast.models[0]?.hasCustomAddress) {
    throw new SetupError("the recorded model ran at an address of your own; pass --endpoint, or name a model with -m");
  }
  return beginRun({ plan, cases, cast, outputDir }, context);
}

/** Which episode `replayScenario` replays, and how it is judged. */
export interface ReplayOptions extends Pick<EpisodeOptions, "judge" | "signal" | "sink"> {
  /** By its place in results.json, from 1. By default the scenario's first. */
  episode?: number;
}

/**
 * Replays one episode of a run folder in memory, with no network and no key, and judges it with today's `validate()`.
 *
 * @example
 * const { status } = await replayScenario(CountToThree, "recordings/sonnet");
 */
export async function replayScenario(
  scenario: ScenarioClass,
  runFolder: string,
  { episode, ...options }: ReplayOptions = {},
): Promise<EpisodeResult> {
  const source = new RunFolder(runFolder);
  const plan = source.readPlan();
  const id = scenarioId(scenario);
  const spec =
    episode === undefined
      ? [...episodesOf(plan)].find((each) => each.source.id === id)
      : pick(plan, runFolder, episode);
  if (spec?.source.id !== id)
    throw new SetupError(`${runFolder} has no ${episode === undefined ? "episode" : `episode ${episode}`} of ${id}`);
  const inputs = source.readInputs(spec.inputs);
  return replayEpisode(
    scenario,
    { ...episodeOptionsOf(plan, spec), inputs, ...options },
    { subject: spec.agent, trace: source.readTraceOf(spec) },
  );
}

/** A fork that never went live would credit its model with another's work. */
function requireStepsLeft(trace: readonly TraceRecord[], afterSteps: number): void {
  const steps = trace.filter(isAgentStep).length;
  const last = trace.at(-1);
  const hasEnded = last?.kind === "verdict" && hasVerdict(last);
  if (hasEnded && afterSteps >= steps)
    throw new SetupError(
      `the episode has only ${countOf(steps, "step")}, so a fork at ${afterSteps} would never go live`,
    );
}

function pick(plan: RunPlan, path: string, number: number): EpisodeSpec {
  for (const spec of episodesOf(plan)) if (spec.number === number) return spec;
  throw new SetupError(`${path} has no episode ${number}; it has ${episodeCount(plan)}`);
}
