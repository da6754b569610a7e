export { pathsIn, targetsOf } from "./call-paths.ts";
export { type Check, checkSchema } from "./check-schema.ts";
export { type CheckOptions, type CheckResult, isWithin, patternProblems, runChecks } from "./checks.ts";
export { PythonFloat, pythonJson, roundLikePython } from "./python/values.ts";
export { judgeRubric, type RubricQuestion, type RubricVerdict } from "./rubric-judge.ts";
export { textOf } from "./scopes.ts";
export * from "./work.ts";
