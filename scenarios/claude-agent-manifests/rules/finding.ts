import type { FindingKey } from "../fleet/inputs.ts";
import type { Manifest } from "../fleet/manifest.ts";
import { compareText } from "../text.ts";
import { RULE_IDS, RULES, type RuleId, SEVERITIES, type Severity } from "./catalog.ts";

export interface Finding {
  rule: RuleId;
  severity: Severity;
  path: string;
  line: number;
  message: string;
  fix: string;
  /** Tells apart the findings of one rule in one file: the tool, the key or the other agent. */
  subject?: string;
  /** The file of dismissed findings lists it. */
  dismissed?: true;
}

/** Keeps the findings of one rule in one file, and so the outputs, in proportion to the fleet. */
export const MAX_SUBJECTS = 20;

export function finding(
  rule: RuleId,
  { path }: Manifest,
  details: Pick<Finding, "line" | "message"> & Partial<Pick<Finding, "severity" | "fix" | "subject">>,
): Finding {
  const { severity = RULES[rule].severity, fix = RULES[rule].fix, line, message, subject } = details;
  return { rule, severity, path, line, message, fix, subject };
}

export function identityOf({ rule, path, subject }: FindingKey): string {
  return `${rule}\0${path}\0${subject ?? ""}`.normalize();
}

/** Worst first. */
export function compareFindings(a: Finding, b: Finding): number {
  return (
    SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
    RULE_IDS.indexOf(a.rule) - RULE_IDS.indexOf(b.rule) ||
    compareText(a.path, b.path) ||
    a.line - b.line
  );
}

export function isAtLeast(severity: Severity, floor: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(floor);
}
