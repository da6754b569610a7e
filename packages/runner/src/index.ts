export { createRedactor, type Redact } from "@are-sim/agents";
export { type Baseline, type GatedResult, updateBaseline } from "./baseline/baseline.ts";
export { findMismatches, findRegressions, GATE_DEFAULTS, weighDrops } from "./baseline/gate.ts";
export { type BaselineUse, openBaseline } from "./baseline/open-baseline.ts";
export type { Cast } from "./cast.ts";
export { assembleCast, createJudge, redirectedJudge } from "./cast.ts";
export { checkValidator, type ValidatorCheck } from "./check-validator.ts";
export { compareRuns, compareStored } from "./compare-runs.ts";
export type { JournalEntry } from "./folder/journal.ts";
export { ATTEMPTS, JOURNAL, LOCK, PLAN, RESULTS } from "./folder/layout.ts";
export { isAlive } from "./folder/lock.ts";
export { makeFolders } from "./folder/make-folders.ts";
export { newRunPath, sampleName, stemOf, tracePathOf } from "./folder/names.ts";
export { readTrace } from "./folder/read-stored.ts";
export { RunFolder } from "./folder/run-folder.ts";
export { journalEntryShape, RECORD_SHAPES, rowShape } from "./folder/stored-shapes.ts";
export { TraceFile } from "./folder/trace-file.ts";
export { inBlocks, repeatable, writeUsersFile, writeWhole } from "./folder/whole-file.ts";
export { usageIn } from "./killed-attempts.ts";
export { endLoopsAfter, endLoopsOnSecondSignal, withinLimit } from "./loops/guard.ts";
export {
  type Case,
  type EpisodeSpec,
  episodeCount,
  episodesOf,
  FORMAT_VERSION,
  isAreFile,
  type Limits,
  type RunPlan,
  type RunSettings,
  type ScenarioSource,
} from "./plan.ts";
export { type LoadedScenario, prepareCases, sealInputs } from "./prepare.ts";
export { redactedBase64 } from "./redis/redacted-base64.ts";
export { gistOf, isHappening } from "./replay/divergence.ts";
export { JUDGE } from "./replay/recording.ts";
export { type ReplayOptions, replayRun, replayScenario } from "./replay/replay-run.ts";
export { countOf, formatCost, formatPercent, formatUsage, ORACLE_NOTICE } from "./report/format.ts";
export { summaryTables } from "./report/tables.ts";
export {
  caseLabel,
  type EpisodeRow,
  exitCodeOf,
  hasVerdict,
  type Results,
  subjectLabel,
  totalCost,
  totalUsageOf,
  unstartedRow,
} from "./results.ts";
export type { RunObserver, RunParts } from "./run.ts";
export { inScenario, locate } from "./source-location.ts";
export {
  beginRun,
  type Restore,
  type RunContext,
  requireMadeBy,
  restoreScenarios,
  resumeRun,
  startRun,
} from "./start-run.ts";
export { weightedKappa } from "./statistics/agreement.ts";
export { type Analysis, analyse } from "./statistics/analyse.ts";
export { type RunOutcome, resultsText, withRowsLoaded } from "./store-results.ts";
