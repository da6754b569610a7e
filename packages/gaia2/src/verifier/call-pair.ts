import type { Json, JsonObject } from "@are-sim/core";
import { clipped } from "@are-sim/core/text";
import { type Checker, type Checkers, check, type TestContext, textOf } from "./checkers.ts";
import type { Question } from "./model-checker.ts";
import type { Step } from "./oracle-graph.ts";
import { ruleFor } from "./tool-rules.ts";
import type { Catalog } from "./writes.ts";

/** What all the pairs of one step share. */
export interface PairContext extends TestContext {
  /** Whether the tool has no rule, so that any argument with no checker must be equal. */
  comparesAll: boolean;
  checkers: Readonly<Record<string, Checker>>;
  about: Pick<Question, "topic" | "tool">;
  background(): string;
}

const UNFILLED_NAME = /\[(?:user|(?:user|user's|your|my) name)\]|^your name$/im;
const SIGNED_TOPICS = ["email", "message"];
const MAX_SHOWN = 160;

export function show(value: unknown): string {
  return clipped(JSON.stringify(value ?? null), MAX_SHOWN);
}

export function contextOf(
  step: Step,
  shared: TestContext & { catalog: Catalog; checkers: Checkers },
  background: () => string,
): PairContext {
  const { catalog, checkers, userName, forms } = shared;
  const rule = ruleFor(catalog.classesOf(step), step.tool);
  return {
    userName,
    forms,
    comparesAll: !rule?.args,
    checkers: { ...rule?.args, ...checkers[`${step.app}__${step.tool}`], ...checkers[step.id] },
    about: { topic: rule?.topic ?? "content", tool: step.kind },
    background,
  };
}

/** What code can say of one call of the oracle's and one of the agent's. Most pairs are only asked whether they differ. */
export class Pair {
  readonly differs: boolean = false;
  /** Whether code found no difference, and left some argument for a judge. */
  readonly isOpen: boolean;
  readonly #wanted: JsonObject;
  readonly #given: JsonObject;
  readonly #context: PairContext;
  #key: string | undefined;
  #likeness: number | undefined;

  constructor(wanted: JsonObject, given: JsonObject, context: PairContext) {
    this.#wanted = wanted;
    this.#given = given;
    this.#context = context;
    const checkers = this.#checkers;
    let needsJudge = false;
    for (const name in checkers) {
      const outcome = this.#check(name, checkers);
      this.differs ||= outcome === false || (outcome === undefined && this.#isUnfilled(name));
      needsJudge ||= outcome === undefined;
    }
    this.isOpen = needsJudge && !this.differs;
    if (!needsJudge) this.#likeness = 1;
  }

  get differences(): string[] {
    const checkers = this.#checkers;
    return Object.entries(checkers).flatMap(([name, checker]) => {
      const outcome = this.#check(name, checkers);
      const given = show(this.#given[name]);
      if (outcome === false)
        return `${name} is ${given}, not ${show(typeof checker === "string" ? this.#wanted[name] : checker)}`;
      return outcome === undefined && this.#isUnfilled(name) ? `${name} has a name left to fill in: ${given}` : [];
    });
  }

  /** What a judge would be asked. */
  get question(): Question {
    const { about, background } = this.#context;
    return {
      ...about,
      background: background(),
      wanted: this.#forJudge(this.#wanted),
      given: this.#forJudge(this.#given),
    };
  }

  /** The same for questions that are the same. */
  get key(): string {
    this.#key ??= JSON.stringify(this.question);
    return this.#key;
  }

  /** From 0 to 1, by shared words. It only decides which pair is tried or shown first. */
  get likeness(): number {
    if (this.#likeness === undefined) {
      const wordsIn = (args: JsonObject): Set<string> =>
        this.#context.forms.of(wordsOf, JSON.stringify(this.#forJudge(args)));
      const [a, b] = [wordsIn(this.#wanted), wordsIn(this.#given)];
      let shared = 0;
      for (const word of a) if (b.has(word)) shared++;
      this.#likeness = shared / (1 + Math.max(a.size, b.size));
    }
    return this.#likeness;
  }

  get #checkers(): PairContext["checkers"] {
    const { comparesAll, checkers } = this.#context;
    if (!comparesAll) return checkers;
    const allEqual = Object.keys({ ...this.#wanted, ...this.#given }).map((name): [string, Checker] => [name, "equal"]);
    return { ...Object.fromEntries(allEqual), ...checkers };
  }

  #forJudge(args: JsonObject): JsonObject {
    const { checkers } = this.#context;
    const shown: JsonObject = {};
    for (const name in checkers)
      if (checkers[name] === "model" && textOf(this.#wanted[name])) shown[name] = args[name] ?? null;
    return shown;
  }

  #check(name: string, checkers: PairContext["checkers"]): boolean | undefined {
    return check(checkers[name] as Checker, this.#given[name], this.#wanted[name], this.#context);
  }

  #isUnfilled(name: string): boolean {
    const { about, forms } = this.#context;
    return (
      SIGNED_TOPICS.includes(about.topic) &&
      forms.of(lacksName, this.#given[name]) &&
      !forms.of(lacksName, this.#wanted[name])
    );
  }
}

function lacksName(value: Json | undefined): boolean {
  return UNFILLED_NAME.test(textOf(value));
}

function wordsOf(text: string): Set<string> {
  return new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));
}
