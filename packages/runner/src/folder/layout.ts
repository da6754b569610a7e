// The names in a run folder.
export const PLAN = "run.json";
export const JOURNAL = "episodes.jsonl";
export const RESULTS = "results.json";
export const LOCK = "run.lock";
export const ATTEMPTS = "attempts";
export const RESERVE = "run.reserve";
export const LEFTOVER = /^(episodes\.jsonl|results\.json|report\.md)\.\d+\.partial$/;
export const OWN_NAMES = [
  PLAN,
  JOURNAL,
  LOCK,
  RESERVE,
  RESULTS,
  "report.md",
  "traces",
  "inputs",
  "artifacts",
  ATTEMPTS,
  "workspaces",
];
