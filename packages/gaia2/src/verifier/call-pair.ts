import type { Json, JsonObject } from "@are-sim/core";
import { clipped } from "@are-sim/core/text";
import { type Checker, check, textOf } from "./checkers.ts";
import type { Question, Ruling } from "./model-checker.ts";
import type { WantedCall } from "./wanted-call.ts";

const UNFILLED_NAME = /\[(?:user|(?:user|user's|your|my) name)\]|^your name$/im;
const SIGNED_TOPICS = ["email", "message"];
const MAX_SHOWN = 160;

export function show(value: unknown): string {
  return clipped(JSON.stringify(value ?? null), MAX_SHOWN);
}

/** What code can say of one call of the oracle's and one of the agent's. Most pairs are only asked whether they differ. */
export class Pair {
  readonly differs: boolean = false;
  /** Whether code found no difference, and left some argument for a judge. */
  readonly isOpen: boolean;
  readonly #wanted: WantedCall;
  readonly #given: JsonObject;
  #likeness: number | undefined;

  constructor(wanted: WantedCall, given: JsonObject) {
    this.#wanted = wanted;
    this.#given = given;
    const checkers = wanted.checkersFor(given);
    let needsJudge = false;
    for (const name in checkers) {
      const outcome = this.#check(name, checkers[name] as Checker);
      this.differs ||= outcome === false || (outcome === undefined && this.#isUnfilled(name));
      needsJudge ||= outcome === undefined;
    }
    this.isOpen = needsJudge && !this.differs;
    if (!needsJudge) this.#likeness = 1;
  }

  get differences(): string[] {
    return Object.entries(this.#wanted.checkersFor(this.#given)).flatMap(([name, checker]) => {
      const outcome = this.#check(name, checker);
      const given = show(this.#given[name]);
      if (outcome === false)
        return `${name} is ${given}, not ${show(typeof checker === "string" ? this.#wanted.args[name] : checker)}`;
      return outcome === undefined && this.#isUnfilled(name) ? `${name} has a name left to fill in: ${given}` : [];
    });
  }

  /** What a judge would be asked. */
  get question(): Question {
    return { ...this.#wanted.subject, given: this.#wanted.judgedIn(this.#given).args };
  }

  /** Pairs with the same question share one. */
  get ruling(): Ruling | undefined {
    return this.#wanted.rulings?.get(this.#wanted.judgedIn(this.#given).text);
  }

  /** Whether neither code nor the judge has ruled it out. */
  get isPossible(): boolean {
    return this.isOpen ? this.ruling?.matches !== false : !this.differs;
  }

  settle(ruling: Ruling): void {
    this.#wanted.remember(this.#wanted.judgedIn(this.#given).text, ruling);
  }

  /** From 0 to 1, by shared words. It only decides which pair is tried or shown first. */
  get likeness(): number {
    if (this.#likeness === undefined) {
      const [a, b] = [this.#wanted.judgedIn(this.#wanted.args).words, this.#wanted.judgedIn(this.#given).words];
      let shared = 0;
      for (const word of a) if (b.has(word)) shared++;
      this.#likeness = shared / (1 + Math.max(a.size, b.size));
    }
    return this.#likeness;
  }

  #check(name: string, checker: Checker): boolean | undefined {
    return check(checker, this.#given[name], this.#wanted.args[name], this.#wanted.context);
  }

  #isUnfilled(name: string): boolean {
    const { about, forms } = this.#wanted.context;
    return (
      SIGNED_TOPICS.includes(about.topic) &&
      forms.of(lacksName, this.#given[name]) &&
      !forms.of(lacksName, this.#wanted.args[name])
    );
  }
}

function lacksName(value: Json | undefined): boolean {
  return UNFILLED_NAME.test(textOf(value));
}
