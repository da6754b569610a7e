export {
  type Check,
  type CheckOptions,
  type CheckResult,
  judgeRubric,
  type RubricQuestion,
  type RubricVerdict,
  runChecks,
  type Snapshot,
  snapshotOf,
  textOf,
  type Work,
  workOf,
} from "@are-sim/grading";
