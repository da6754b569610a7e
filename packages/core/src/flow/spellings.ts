import { AreError } from "../errors.ts";
import type { Call } from "../simulation/tool-runner.ts";
import { listTools } from "../world/app.ts";
import type { Environment } from "../world/environment.ts";
import type { GuardAction, PlannedEvent } from "./flow-event.ts";

/** For each guard. A mistake shows long before. */
const MAX_KEPT_CALLS = 1000;

/** Finds a guard's test that looks for a tool under a name that `call.tool` never has. */
export class SpellingCheck {
  readonly #event: PlannedEvent;
  readonly #action: GuardAction;
  readonly #env: Environment;
  readonly #source: string;
  readonly #calls: Call[] = [];

  constructor(event: PlannedEvent, action: GuardAction, env: Environment) {
    this.#event = event;
    this.#action = action;
    this.#env = env;
    this.#source = String(action.matches);
  }

  /** A test may count its calls, so it is asked again only at the end, unless its text gives the mistake away. */
  note(call: Call): void {
    if (this.#calls.length === MAX_KEPT_CALLS) return;
    this.#calls.push(call);
    this.#probe(
      call,
      otherSpellings(call).filter((name) => ['"', "'"].some((quote) => this.#source.includes(quote + name + quote))),
    );
  }

  /** Call it once nothing that the test does can change the verdict. */
  finish(): void {
    for (const call of this.#calls) this.#probe(call, otherSpellings(call));
  }

  #probe({ event: call }: Call, spellings: readonly string[]): void {
    for (const name of spellings) {
      if (this.#env.apps.some((app) => app[listTools]().some((tool) => tool.name === name))) continue;
      const env = { ...this.#env, now: call.time };
      try {
        // The last name is no tool's. A test that treats it like `name` only lists the tools that are allowed.
        const [right, wrong, again, unknown] = [call.tool, name, name, `${call.app}_?`].map((tool) =>
          Boolean(this.#action.matches({ ...call, tool }, env)),
        );
        if (right === wrong || wrong !== again || right !== unknown) continue;
      } catch {
        // A test need not cope with names that it never meets.
        continue;
      }
      throw new AreError(
        `the test of ${this.#event.title} looks for "${name}", but call.tool is "${call.tool}" and call.app is "${call.app}"`,
        { cause: this.#event.origin },
      );
    }
  }
}

function otherSpellings({ target: { app, tool } }: Call): string[] {
  const names = new Set([tool.name, tool.method ?? tool.name]);
  return [...names].flatMap((name) => [name, `${app.name}__${name}`, `${app.name}.${name}`]).slice(1);
}
