import * as z from "zod";
import type { DatasetSpec } from "./dataset.ts";
import type { BenchmarkPhase, SurveyedFile } from "./survey.ts";

export interface BenchmarkRequest {
  command: "run" | "judge" | "gaia2-run";
  dataset: DatasetSpec;
  phases: readonly BenchmarkPhase[];
  /** Also store each episode as a trace that ARE reads. */
  exportsTraces?: boolean;
}

/** What run.json keeps, so that the run can be resumed. */
export interface BenchmarkSettings extends BenchmarkRequest {
  /** By fingerprint. */
  tasks: Record<string, SurveyedFile>;
}

const text = z.string().optional();

export const settingsShape = z.object({
  dataset: z.object({ path: text, hub: text, hubConfig: text, revision: text, split: text }),
  phases: z.array(z.object({ params: z.object({}) })),
  tasks: z.record(z.string(), z.object({ name: z.string(), phase: z.string(), capability: z.string() })),
});
