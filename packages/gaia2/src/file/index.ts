export { plannedCallsOf, recordedCallsOf, startTimeOf } from "./calls.ts";
export { exportAreTrace } from "./export.ts";
export { downloadAreScenario, downloadAreScenarios, type HubSplit } from "./hub-scenarios.ts";
export { loadAreScenario } from "./load.ts";
export { parseAreFile, readAreFile, readAreText } from "./read.ts";
export { oraclePlanOf } from "./referee.ts";
export { type ScenarioOptions, scenarioOf } from "./scenario.ts";
export type { AreApp, AreCompletedEvent, AreEvent, AreFile, PlannedCall } from "./schema.ts";
export { fetchContents, sendContents } from "./shipped-contents.ts";
