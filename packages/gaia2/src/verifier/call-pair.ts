import type { JsonObject } from "@are-sim/core";
import { type Checker, type Checkers, check, textOf } from "./checkers.ts";
import type { Question } from "./model-checker.ts";
import type { Step } from "./oracle-graph.ts";
import { ruleFor } from "./tool-rules.ts";
import type { Catalog } from "./writes.ts";

/** What code can say of one call of the oracle's and one of the agent's. */
export interface Pair {
  differences: string[];
  /** What is left for a judge. */
  question?: Question;
  /** The same for questions that are the same. */
  key?: string;
  /** From 0 to 1, by shared words. It only decides which pair is tried or shown first. */
  likeness: number;
}

export interface PairContext {
  catalog: Catalog;
  checkers: Checkers;
  userName: string;
  background: string;
}

const UNFILLED_NAME = /\[(?:user|(?:user|user's|your|my) name)\]|^your name$/im;
const MAX_SHOWN = 160;

export function show(value: unknown): string {
  const text = JSON.stringify(value ?? null);
  return text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text;
}

export function comparePair(step: Step, wanted: JsonObject, given: JsonObject, context: PairContext): Pair {
  const { catalog, checkers, userName, background } = context;
  const rule = ruleFor(catalog.classesOf(step), step.tool);
  const allEqual = Object.keys({ ...wanted, ...given }).map((name): [string, Checker] => [name, "equal"]);
  const chosen: Record<string, Checker> = {
    ...(rule?.args ?? Object.fromEntries(allEqual)),
    ...checkers[`${step.app}__${step.tool}`],
    ...checkers[step.id],
  };
  const topic = rule?.topic ?? "content";
  const question: Question = { topic, tool: step.kind, background, wanted: {}, given: {} };
  const differences: string[] = [];
  let needsJudge = false;
  for (const [name, checker] of Object.entries(chosen)) {
    const outcome = check(checker, given[name], wanted[name], userName);
    const isUnfilled = (args: JsonObject): boolean => UNFILLED_NAME.test(textOf(args[name]));
    if (outcome === false)
      differences.push(
        `${name} is ${show(given[name])}, not ${show(typeof checker === "string" ? wanted[name] : checker)}`,
      );
    else if (outcome === undefined && ["email", "message"].includes(topic) && isUnfilled(given) && !isUnfilled(wanted))
      differences.push(`${name} has a name left to fill in: ${show(given[name])}`);
    needsJudge ||= outcome === undefined;
    if (checker === "model" && textOf(wanted[name])) {
      question.wanted[name] = wanted[name];
      question.given[name] = given[name] ?? null;
    }
  }
  if (!needsJudge) return { differences, likeness: 1 };
  const likeness = sharedWords(question.wanted, question.given);
  return differences.length > 0
    ? { differences, likeness }
    : { differences, likeness, question, key: JSON.stringify(question) };
}

function sharedWords(first: object, second: object): number {
  const wordsOf = (args: object): Set<string> =>
    new Set(
      JSON.stringify(args)
        .toLowerCase()
        .match(/[\p{L}\p{N}]+/gu),
    );
  const [a, b] = [wordsOf(first), wordsOf(second)];
  return [...a].filter((word) => b.has(word)).length / (1 + Math.max(a.size, b.size));
}
