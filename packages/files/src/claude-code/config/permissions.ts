import { isMapping } from "../yaml-fields.ts";
import { faultOfRule, RULE_LISTS, type RuleFault, type RuleList } from "./permission-rule.ts";
import type { Flaw, KeyPath } from "./problem.ts";
import { ruleCovers } from "./rule-covers.ts";

export interface PermissionRule {
  list: RuleList;
  text: string;
  at: KeyPath;
  fault?: RuleFault;
}

const OUTCOMES = { skipped: "is skipped", inert: "has no effect", narrowed: "does not match what it seems to" };
/** Each is compared with every other rule of its list. */
const MAX_CHECKED_FOR_TWINS = 200;

export function isInForce({ fault }: PermissionRule): boolean {
  return !fault || fault.outcome === "narrowed";
}

/** Reads the three lists under `permissions`. */
export function readPermissions(permissions: unknown): { rules: PermissionRule[]; flaws: Flaw[] } {
  const rules: PermissionRule[] = [];
  const flaws: Flaw[] = [];
  for (const list of RULE_LISTS) {
    const entries = isMapping(permissions) && permissions[list];
    if (!Array.isArray(entries)) continue;
    for (const [index, text] of entries.entries()) {
      const at = ["permissions", list, index];
      if (typeof text === "string") rules.push({ list, text, at, fault: faultOfRule(text, list) });
      else {
        const cause = `an entry of ${list} is skipped, because it is not text`;
        const fix = 'Write each rule as text, such as "Bash(git push *)".';
        flaws.push({ about: "rule", at, cause, fix, loses: list === "allow" ? undefined : "guard" });
      }
    }
  }

  const inForce = rules.filter(isInForce);
  for (const [index, { list, text, at, fault }] of rules.filter((rule) => rule.fault).entries()) {
    const { outcome, reason, fix, meant, loses } = fault as RuleFault;
    const twin =
      meant &&
      index < MAX_CHECKED_FOR_TWINS &&
      inForce.find((rule) => rule.list === list && ruleCovers(rule.text, meant));
    // People write headings among their rules, since JSON has no comments.
    const isHeading = /^\s*(?:\/\/ |#|--|==|$)/.test(text);
    const restricts = list !== "allow";
    flaws.push({
      about: "rule",
      at,
      subject: `${list} ${text}`,
      cause: `the ${list} rule ${text} ${OUTCOMES[outcome]}, because ${reason}`,
      fix: twin ? `Remove it: ${twin.text} does its job.` : fix,
      loses: twin || isHeading ? "little" : (loses ?? (restricts ? "guard" : undefined)),
      // Mending an allow rule would grant what is not granted now.
      meant: meant && restricts && !twin ? { value: meant } : undefined,
    });
  }
  return { rules, flaws };
}
