import { type EpisodeOptions, ExhaustedError, merged, type ScenarioClass } from "@are-sim/core";
import type { Played } from "./executor.ts";
import { guarded } from "./loops/guard.ts";
import { type EpisodeSpec, episodeOptionsOf } from "./plan.ts";
import type { RunParts } from "./run.ts";
import { locate } from "./source-location.ts";

/** Plays one episode in this process. */
export async function playEpisode(
  { plan, cast, folder }: Pick<RunParts, "plan" | "cast" | "folder">,
  spec: EpisodeSpec,
  scenario: ScenarioClass,
  options: EpisodeOptions,
): Promise<Played> {
  const started = performance.now();
  const result = await guarded(merged(episodeOptionsOf(plan, spec), options), (all) =>
    cast.play(spec, scenario, all, folder),
  );
  const { status, metrics, notes, details, tags, usage, artifacts, finalMessage, cause } = result;
  return {
    status,
    metrics,
    notes,
    details,
    tags,
    usage,
    artifacts,
    finalMessage,
    rationale: result.rationale + (status === "error" ? locate(cause, spec.source.file) : ""),
    durationMs: Math.round(performance.now() - started),
    exhaustion: cause instanceof ExhaustedError ? cause.message : undefined,
  };
}
