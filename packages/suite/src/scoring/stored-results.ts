import { rowShape } from "@are-sim/runner";
import * as z from "zod";

const number = z.number().nullish();
const text = z.string().nullish();
const texts = z.array(z.string()).optional();

const sample = z.object({
  ...{ run_ok: z.boolean(), passed: z.boolean(), error: text, incomplete_reason: text, final_excerpt: text },
  ...{ cost_usd: number, duration_s: number, turns: number, judge_tokens: number },
  ...{
    tools: texts,
    reads: texts,
    outside_paths: texts,
    files_written: texts,
    files_modified: texts,
    files_deleted: texts,
  },
  tokens: z.object({}),
  checks: z.array(z.object({ passed: z.boolean(), detail: z.string() })),
  judge: z.object({
    scores: z.array(z.object({})),
    mean: number,
    stdev: number,
    tokens: number,
    cost_usd: number,
    error: text,
  }),
});

/** What a rescore relies on in a results.json of are-sim's or of agent-evals'. */
export const storedResultsShape = z.object({
  results: z.array(sample.extend({ task: z.string().or(z.number()), samples: z.array(sample).min(1).optional() })),
  episodes: z.array(rowShape).optional(),
  ...{ model: text, judge_model: text, runs_on: text, settings_off: texts },
});
