import { type EpisodeRow, hasVerdict } from "@are-sim/runner";
import type { Flags } from "../arguments/flags.ts";
import { shellWord } from "./shell-word.ts";

/** These may come with a 400 too, but a resume gets past them once the account or the server is mended. */
const MENDED_ELSEWHERE = /credit balance|quota|usage limit|API key|OLLAMA_CONTEXT_LENGTH/i;

/** Causes that a resume would meet again, since it keeps the run's models, agents and scenarios. By `status: rationale`. */
const LASTING: [cause: RegExp, advice: string][] = [
  [
    /^error: (?!the agent).*( threw: | must return \{|\bartifacts? |\.json(: | is ))/,
    "Mend the scenario, and start a new run.",
  ],
  [/^error: the replay diverges/, "Start a new run, since the recording no longer fits the scenario."],
  [/context window|prompt is too long/i, "Start a new run with a model that takes more, or with less input."],
  [/needs no tool calling/, "Start a new run with -a react, or with a model that calls tools."],
  [/(answered |Claude Code: .*\()HTTP (400|404|422)\b/, "Check the model's name and address, and start a new run."],
];

/** What to do about the episodes that have no verdict: a line for each kind of cause. */
export function adviceOn(rows: Iterable<EpisodeRow>, resumeCommand: string, noun = "episodes"): string[] {
  const lasting = new Set<string>();
  let canResume = false;
  for (const row of rows) {
    if (hasVerdict(row)) continue;
    const ending = `${row.status}: ${row.rationale}`;
    const found = !MENDED_ELSEWHERE.test(ending) && LASTING.find(([cause]) => cause.test(ending));
    if (found) lasting.add(found[1]);
    else canResume = true;
  }
  return canResume ? [...lasting, `To run the ${noun} that have no verdict: ${resumeCommand}`] : [...lasting];
}

/** The Redis's URL is left out, since it may hold a password. */
export function resumeFlags(path: string, { redis }: Pick<Flags, "redis">): string {
  return `--resume ${shellWord(path)}${redis === undefined ? "" : " --redis URL"}`;
}
