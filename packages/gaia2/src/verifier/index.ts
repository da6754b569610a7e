export type { Checker, Checkers } from "./checkers.ts";
export type { OracleEvent, OraclePlan } from "./oracle-graph.ts";
export { type JudgedRun, type VerifyOptions, verifyWrites } from "./verify-writes.ts";
export type { LoggedCall } from "./writes.ts";
