export { readSuite } from "./file/load-suite.ts";
export { headlineOf, outcomeOf, taskTable } from "./report.ts";
export { rescoreRun } from "./rescore.ts";
export { resumeSuite, runSuite, type SuiteOutcome } from "./run-suite.ts";
export { detailsOf } from "./scoring/task-result.ts";
export { isClaude } from "./suite-settings.ts";
export { openSuiteSource } from "./suite-source.ts";
