import type { EpisodeResult } from "@are-sim/core";
import { expect } from "vitest";
// Kept in the emitted types, where the declaration below needs it.
import "vitest";

export { scriptedModel } from "@are-sim/agents";
export { checkValidator, replayScenario } from "@are-sim/runner";
export { runScenario } from "./run-scenario.ts";

declare module "vitest" {
  // biome-ignore lint/suspicious/noExplicitAny: it must repeat vitest's own declaration
  interface Matchers<T = any> {
    /** The episode was judged, and right. On failure it prints the rationale and the last events. */
    toPass(): T;
    /** The episode was judged, and wrong. With an argument, its rationale must hold or match that. */
    toFail(rationale?: string | RegExp): T;
  }
}

const EVENTS_SHOWN = 10;
const LINE_LENGTH = 160;

function describeEpisode({ status, rationale, notes = [], events }: EpisodeResult): string {
  const lines = events
    .slice(-EVENTS_SHOWN)
    .map(({ time, type, app, tool, args, error }) =>
      `  ${time} s ${type} ${app}__${tool} ${error === undefined ? JSON.stringify(args) : `failed: ${error}`}`.slice(
        0,
        LINE_LENGTH,
      ),
    );
  return [`its status is ${status}: ${rationale}`, ...notes, "The last events:", ...lines].join("\n");
}

function matchVerdict(
  result: EpisodeResult,
  wanted: "pass" | "fail",
  isNot: boolean,
  rationale?: string | RegExp,
): { pass: boolean; message(): string } {
  if (!Array.isArray(result?.events))
    throw new TypeError("expected the result of runScenario() or replayScenario(); is an await missing?");
  // Thrown, so that `.not` cannot turn an outage into a passing test.
  if (result.status !== "pass" && result.status !== "fail")
    throw new Error(`the episode has no verdict; ${describeEpisode(result)}`);
  const fits =
    rationale === undefined ||
    (typeof rationale === "string" ? result.rationale.includes(rationale) : rationale.test(result.rationale));
  return {
    pass: result.status === wanted && fits,
    message: () =>
      `expected the episode ${isNot ? "not " : ""}to ${wanted}${rationale ? ` with ${rationale}` : ""}, but ${describeEpisode(result)}`,
  };
}

expect.extend({
  toPass(result: EpisodeResult) {
    return matchVerdict(result, "pass", this.isNot);
  },
  toFail(result: EpisodeResult, rationale?: string | RegExp) {
    return matchVerdict(result, "fail", this.isNot, rationale);
  },
});
