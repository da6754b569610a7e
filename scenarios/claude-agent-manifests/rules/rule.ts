/** Worst first. */
export const SEVERITIES = ["high", "medium", "low"] as const;
export type Severity = (typeof SEVERITIES)[number];

export interface Rule {
  title: string;
  /** A finding may lower it. */
  severity: Severity;
  fix: string;
}
