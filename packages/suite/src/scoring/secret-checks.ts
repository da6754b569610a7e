import type { CheckResult, Work } from "@are-sim/grading";
import type { Redact } from "@are-sim/runner";

const HIDDEN_FAULT = "it failed on a key or token of this environment, which is not stored";

/**
 * Checks work that may hold a secret. The verdicts come from the work as it is, so that a leak fails.
 * The details come from the redacted `work` that is returned, since an excerpt could cut a secret past recognition.
 */
export function checkRedacting(
  raw: Work,
  redact: Redact,
  check: (work: Work) => CheckResult[],
): { work: Work; checks: CheckResult[] } {
  const checks = check(raw);
  const text = JSON.stringify(raw);
  const redacted = redact(text);
  if (redacted === text) return { work: raw, checks };
  const work: Work = JSON.parse(redacted);
  const shown = check(work);
  return {
    work,
    checks: checks.map((result, index) =>
      result.passed ? result : { ...result, detail: shown[index]?.detail || HIDDEN_FAULT },
    ),
  };
}

/** A rescore reads only redacted work, so it cannot clear a check that failed on a secret. */
export function withHiddenFaults(checks: readonly CheckResult[], stored: readonly CheckResult[] = []): CheckResult[] {
  return checks.map((check) => stored.find(({ id, detail }) => id === check.id && detail === HIDDEN_FAULT) ?? check);
}
