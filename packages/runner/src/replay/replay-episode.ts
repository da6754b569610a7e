import { MODEL_LOOPS, replayMoves, type SubjectSpec } from "@are-sim/agents";
import {
  type EpisodeOptions,
  type EpisodeResult,
  type Model,
  runEpisode,
  type ScenarioClass,
  type TraceRecord,
} from "@are-sim/core";
import { DivergenceCheck } from "./divergence.ts";
import { isAgentStep, recordedJudge, recordedModel } from "./recording.ts";

export interface Recording {
  subject: SubjectSpec;
  trace: readonly TraceRecord[];
  /** Replay this many steps, then go on with `model`. */
  fork?: { afterSteps: number; model: Model };
}

/** Runs an episode again from its trace, in today's scenario. `options.judge` is asked only what the trace cannot answer. */
export async function replayEpisode(
  scenario: ScenarioClass,
  options: EpisodeOptions,
  { subject, trace: whole, fork }: Recording,
): Promise<EpisodeResult> {
  const firstLiveStep = fork && whole.filter(isAgentStep)[fork.afterSteps];
  const trace = firstLiveStep ? whole.slice(0, whole.indexOf(firstLiveStep)) : whole;
  const last = whole.at(-1);
  // An episode that was cut short, by an outage or a broken rule, has no record of what the world did next.
  const wasCutShort =
    last?.kind !== "verdict" || last.status === "error" || last.status === "incomplete" || whole.some(isViolation);
  const check = new DivergenceCheck(trace, { isOpenEnded: fork !== undefined || wasCutShort });
  const loop = MODEL_LOOPS.get(subject.agent);

  const result = await runEpisode(scenario, {
    ...options,
    agent: subject.agent === "oracle" ? undefined : (loop ?? replayMoves(trace)),
    model: loop && recordedModel(trace, subject.model ?? "", fork?.model),
    subject: loop ? undefined : subject.agent,
    useStrategy: subject.agent !== "mcp" && subject.agent !== "human",
    judge: recordedJudge(trace, options.judge),
    replay: trace,
    goesLive: fork !== undefined,
    sink: {
      flush: () => options.sink?.flush?.(),
      write(record) {
        if (record.kind === "verdict") return;
        options.sink?.write(record);
        check.observe(record);
      },
    },
  });
  // One that a rule of today's has ended early keeps its verdict.
  const missing = result.cause === undefined ? check.findMissing() : undefined;
  const final: EpisodeResult = missing
    ? {
        ...result,
        status: "error",
        rationale: missing.message,
        metrics: {},
        details: undefined,
        notes: undefined,
        artifacts: {},
      }
    : result;
  const { status, rationale, metrics, details } = final;
  options.sink?.write({ kind: "verdict", time: result.endTime, status, rationale, metrics, details });
  return final;
}

function isViolation(record: TraceRecord): boolean {
  return record.kind === "event" && record.type === "VALIDATION" && record.error !== undefined;
}
