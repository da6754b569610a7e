import { definitionOf, type ModelChoice, type RunSettings } from "@are-sim/runner";
import type { Suite } from "./file/suite.ts";
import type { RunFacts } from "./scoring/suite-results.ts";

/** What the plan keeps, so that a run can be resumed whatever has become of the suite's file. */
export interface SuiteSettings {
  suite: Suite;
  facts: RunFacts;
}

/** Only the plain Claude Code works in a real folder, with its own tools. Every other agent gets one in memory. */
export function worksOnDisk(settings: RunSettings): boolean {
  return kindOf(settings) === "claude-code";
}

/** Unless the command line names its provider, the judge is reached as the agent is: through Claude Code, or through the API. */
export function judgeFor(suite: Suite, settings: RunSettings, named: Partial<ModelChoice>): ModelChoice {
  const {
    subjects: [subject],
    endpoint,
  } = settings;
  if (named.model && Object.hasOwn(settings.namedModels ?? {}, named.model)) return { ...named, model: named.model };
  // A bare name sent to the API would bill a key, in a run that says it bills the subscription.
  if (isClaude(settings) && !/\/|^claude-code$/.test(named.model ?? ""))
    return { model: `claude-code/${named.model ?? suite.judge_model}`, endpoint: named.endpoint ?? endpoint };
  if (named.model) return { ...named, model: named.model };
  const isAnthropic = (name: string): boolean => /^(anthropic\/|claude-)/.test(name);
  const sharesProvider = isAnthropic(suite.judge_model) && isAnthropic(subject?.model ?? suite.model);
  return { model: suite.judge_model, endpoint: named.endpoint ?? (sharesProvider ? endpoint : undefined) };
}

export function isClaude(settings: RunSettings): boolean {
  return kindOf(settings).startsWith("claude-code");
}

export function kindOf({ subjects: [subject], agents }: RunSettings): string {
  return definitionOf({ agents }, subject?.agent ?? "").kind;
}
