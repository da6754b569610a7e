import { AreError, IncompleteError, Violation } from "../errors.ts";
import type { MeteredModel } from "../model.ts";
import { ARTIFACT_NAME, fileIdentity } from "../text/file-name.ts";
import type { Environment } from "../world/environment.ts";
import { blame, type Ending, endingOfVerdict } from "./ending.ts";
import type { Scenario, ValidationContext, Verdict } from "./scenario.ts";

/** All contexts share one getter: V8 keeps an object literal's own, and through it the episode, until a full collection. */
class Context implements ValidationContext {
  /** An own property, so that a validator can spread the context. */
  static readonly #SIGNAL = {
    enumerable: true,
    get(this: Context): AbortSignal {
      return this.#getSignal();
    },
  };
  declare readonly signal: AbortSignal;
  readonly #getSignal: () => AbortSignal;

  constructor(
    readonly judge: ValidationContext["judge"],
    readonly artifacts: ValidationContext["artifacts"],
    getSignal: () => AbortSignal,
  ) {
    this.#getSignal = getSignal;
    Object.defineProperty(this, "signal", Context.#SIGNAL);
  }
}

/** Calls a scenario's validators. */
export class Judging {
  readonly artifacts: Record<string, string | Uint8Array> = {};
  readonly #scenario: Scenario<unknown>;
  readonly #env: Environment;
  readonly #context: ValidationContext;

  constructor(
    scenario: Scenario<unknown>,
    env: Environment,
    judge: MeteredModel | undefined,
    getSignal: () => AbortSignal,
  ) {
    this.#scenario = scenario;
    this.#env = env;
    this.#context = new Context(judge, { add: (name, content) => this.#addArtifact(name, content) }, getSignal);
  }

  validate(): Promise<Ending> {
    return this.#ask("validate()", (env) => this.#scenario.validate(env, this.#context));
  }

  async checkTurn(turn: number): Promise<void> {
    const { status, rationale } = await this.#ask("checkTurn()", (env) =>
      this.#scenario.checkTurn?.(turn, env, this.#context),
    );
    if (status === "fail") throw new Violation(`turn ${turn}: ${rationale}`);
    if (status === "incomplete") throw new IncompleteError(`turn ${turn}: ${rationale}`);
  }

  async #ask(name: string, validator: (env: Environment) => unknown): Promise<Ending> {
    // A plain object, which a validator can spread. The clock stands still meanwhile.
    const env = { now: this.#env.now, ...(this.#env as Omit<Environment, "now">) };
    try {
      return endingOfVerdict((await validator(env)) as Verdict, name);
    } catch (error) {
      throw blame(name, error);
    }
  }

  #addArtifact(name: string, content: string | Uint8Array): void {
    if (!ARTIFACT_NAME.test(name)) throw new AreError(`"${name}" is no plain file name, as an artifact needs`);
    if (typeof content !== "string" && !(content instanceof Uint8Array))
      throw new AreError(`the artifact ${name} must be a string or bytes`);
    const twin = Object.keys(this.artifacts).find((each) => fileIdentity(each) === fileIdentity(name)) ?? name;
    if (twin !== name) throw new AreError(`the artifacts ${twin} and ${name} would be one file where case is ignored`);
    this.artifacts[name] = content;
  }
}
