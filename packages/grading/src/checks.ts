import { runInNewContext } from "node:vm";
import { AreError } from "@are-sim/core";
import { type CheckOptions, faultsUnder } from "./check-rules.ts";
import { type Check, checkSchema } from "./check-schema.ts";
import { wordSetFor } from "./python/word-set.ts";
import type { Work } from "./work.ts";

/** Whether one check passed. If not, `detail` says what it found. */
export interface CheckResult {
  id: string;
  passed: boolean;
  detail: string;
}

const TIME_LIMIT_MS = 2000;
const SHOWN = 5;

/**
 * Applies rule checks to an agent's work. A pattern that takes over 2 s throws, since it has shown neither pass nor fail.
 *
 * @example
 * runChecks([{ id: "polite", type: "words_absent", words: ["obviously"] }], workOf(env));
 */
export function runChecks(checks: readonly Check[], work: Work, options: CheckOptions = {}): CheckResult[] {
  const results: CheckResult[] = [];
  const wordSet = wordSetFor(JSON.stringify(work));
  const runNext = (): void => {
    const check = checks[results.length] as Check;
    requireValid(check);
    const faults = faultsUnder(check, work, options, wordSet);
    const detail =
      faults.slice(0, SHOWN).join("; ") + (faults.length > SHOWN ? `; and ${faults.length - SHOWN} more` : "");
    results.push({ id: String(check.id), passed: faults.length === 0, detail });
  };
  try {
    // Only a script's timeout can stop a regular expression that is backtracking.
    while (results.length < checks.length) withinTimeLimit(runNext);
  } catch (cause) {
    const isTimeout = (cause as { code?: string }).code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
    const problem = isTimeout
      ? `its pattern was stopped after ${TIME_LIMIT_MS / 1000} s; look for nested repeats such as (a+)+`
      : // V8 would quote the whole translation of a pattern that is too large for it.
        (cause as Error).message.replace(/^Invalid regular expression: .*: /s, "its pattern cannot be compiled: ");
    throw new AreError(`check ${checks[results.length]?.id}: ${problem}`, { cause });
  }
  return results;
}

/** A check that lacks its pattern would otherwise pass or fail on the empty one. */
function requireValid(check: Check): void {
  const issue = checkSchema.safeParse(check).error?.issues[0];
  if (issue?.path[0] === "type") throw new TypeError(`there is no check type "${check.type}"`);
  if (issue) throw new TypeError([...issue.path, issue.message].join(": "));
}

/** Reused, since making a context takes a millisecond. */
const context: { run?: () => void } = {};

function withinTimeLimit(run: () => void): void {
  context.run = run;
  runInNewContext("run()", context, { timeout: TIME_LIMIT_MS });
}
