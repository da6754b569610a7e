import type { Meter } from "../agent/meter.ts";
import { AreError, IncompleteError, messageOf, Violation } from "../errors.ts";
import type { MeteredModel, Model } from "../model.ts";
import { ARTIFACT_NAME, fileIdentity } from "../text/file-name.ts";
import type { Simulation } from "../world/simulation.ts";
import { blame, type Conclusion, concludeFromVerdict } from "./conclusion.ts";
import type { Scenario, ValidationContext, Verdict } from "./scenario.ts";

/** Parts of the episode that are made only if a validator asks for them. */
interface OnDemand {
  meter(): Meter;
  signal(): AbortSignal;
}

/**
 * All contexts share one getter. V8 keeps an object literal's own getter in its old generation, and through it the
 * whole episode until a full collection, which made a long run's memory swing widely.
 */
class Context implements ValidationContext {
  /** Its own property, so that a validator can spread the context. */
  static readonly #SIGNAL = {
    enumerable: true,
    get(this: Context): AbortSignal {
      return this.#onDemand.signal();
    },
  };
  declare readonly signal: AbortSignal;
  readonly #onDemand: OnDemand;

  constructor(
    readonly judge: ValidationContext["judge"],
    readonly artifacts: ValidationContext["artifacts"],
    onDemand: OnDemand,
  ) {
    this.#onDemand = onDemand;
    Object.defineProperty(this, "signal", Context.#SIGNAL);
  }
}

/** Calls a scenario's validators. */
export class Judging {
  readonly artifacts: Record<string, string | Uint8Array> = {};
  readonly #simulation: Simulation;
  readonly #judge: Model | undefined;
  readonly #onDemand: OnDemand;

  constructor(simulation: Simulation, judge: Model | undefined, onDemand: OnDemand) {
    this.#simulation = simulation;
    this.#judge = judge;
    this.#onDemand = onDemand;
  }

  validate(scenario: Scenario<unknown>): Promise<Conclusion> {
    return this.#ask("validate()", (context) => scenario.validate(this.#simulation, context));
  }

  async checkTurn(scenario: Scenario<unknown>, turn: number): Promise<void> {
    const { status, rationale } = await this.#ask("checkTurn()", (context) =>
      scenario.checkTurn?.(turn, this.#simulation, context),
    );
    if (status === "fail") throw new Violation(`turn ${turn}: ${rationale}`);
    if (status === "incomplete") throw new IncompleteError(`turn ${turn}: ${rationale}`);
  }

  async #ask(
    name: string,
    validator: (context: ValidationContext) => Verdict | Promise<Verdict> | undefined,
  ): Promise<Conclusion> {
    const context = new Context(
      this.#judge && this.#metered(this.#judge),
      { add: (file, content) => this.#addArtifact(file, content) },
      this.#onDemand,
    );
    try {
      return concludeFromVerdict((await validator(context)) as Verdict, name);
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

  #metered(judge: Model): MeteredModel {
    const meter = this.#onDemand.meter();
    return {
      name: judge.name,
      async generate(request) {
        const timed = await meter.send("judge", "judge", judge, request).catch((cause) => {
          throw cause instanceof IncompleteError
            ? cause
            : new IncompleteError(`the judge failed: ${messageOf(cause)}`, { cause });
        });
        meter.record(timed);
        const { stop } = timed.reply;
        // Half an answer would be read as a verdict.
        if (stop !== "end")
          throw new IncompleteError(`the judge ${stop === "refusal" ? "refused" : "ran out of output"}`);
        return timed.reply;
      },
    };
  }
}
