import { patternProblems, runChecks } from "../index.ts";

export const workWith = (fields = {}) => ({
  ...{ finalMessage: "", written: [], modified: [], deleted: [], calls: [], reads: [], outside: [] },
  ...fields,
});

export const said = (finalMessage) => workWith({ finalMessage });

export const resultOf = (check, work, options) => runChecks([{ id: "c", ...check }], work, options)[0];

export const problemOf = (pattern, type = "regex_present", ignore_case = false) =>
  patternProblems({ id: "c", type, pattern, min: 1, ignore_case })[0]?.problem;

export const finds = (pattern, text, ignore_case = false) =>
  resultOf({ type: "regex_present", scope: "final", pattern, ignore_case }, said(text)).passed;

export function countOf(pattern, text, ignore_case = false) {
  const check = { type: "min_matches", scope: "final", pattern, ignore_case, min: Number.MAX_SAFE_INTEGER };
  return Number.parseInt(resultOf(check, said(text)).detail, 10);
}
