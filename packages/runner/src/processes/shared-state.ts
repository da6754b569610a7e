import { AreError, type ToolDefinition } from "@are-sim/core";
import type { ModuleVariable } from "../scenarios/module-variables.ts";
import { type Change, Snapshot } from "../scenarios/snapshot.ts";

/** How many values a process compares for a scenario before it checks ever fewer calls. */
const FULL_CHECK_VALUES = 300_000;
/** What a check costs apart from its values, in the same unit. */
const CHECK_OVERHEAD = 300;
const COPY_ADVICE = "keep state in an app's fields, and give each episode its own copy with structuredClone()";
const FILL_ADVICE =
  "keep it in a field of the app or the scenario; a cache cannot be told from state here, so to share one, fill it as the module loads";

/** A piece of a scenario's code that is watched as a whole. */
export type Step = "set-up" | "validate()" | { app: object; tool: ToolDefinition };

/** Notices when a scenario's code changes a variable that outlives its episode. */
export class SharedState {
  /** Once it is set, no episode in this process starts from the world that its scenario describes. */
  fault: AreError | undefined;
  readonly #variables: readonly ModuleVariable[];
  /** Those that the validator names. */
  readonly #judged: ReadonlySet<ModuleVariable>;
  readonly #lateCalls = new Map<string, number>();
  #snapshot: Snapshot | undefined;
  #room = FULL_CHECK_VALUES;

  constructor(variables: readonly ModuleVariable[], validator: string) {
    const words = new Set(validator.match(/[\w$]+/g));
    this.#judged = new Set(variables.filter(({ name }) => words.has(name)));
    this.#variables = [...new Set([...this.#judged, ...variables])];
  }

  isDue(step: Step): boolean {
    if (this.#room > 0) return true;
    const name = typeof step === "string" ? step : step.tool.name;
    const calls = (this.#lateCalls.get(name) ?? 0) + 1;
    this.#lateCalls.set(name, calls);
    const isPowerOfFour = Number.isInteger(Math.log2(calls) / 2);
    return isPowerOfFour;
  }

  /** Call what it returns before any code but the step's has run. */
  watch(step: Step): () => void {
    // To compare takes less time than to take a new one.
    const before = this.#snapshot && !this.#snapshot.findChange() ? this.#snapshot : new Snapshot(this.#variables);
    this.#snapshot = before;
    // An app's own data is no cache, however it grows.
    const mayBeCache = ({ isFill, inside }: Change): boolean =>
      isFill && !(inside && typeof step === "object" && before.isHeldBy(step.app, inside));
    this.#room -= CHECK_OVERHEAD + before.size;
    return () => {
      const change = before.findChange((each) => !(this.#mayFill(step, each) && mayBeCache(each)));
      if (!change) return;
      const { name, place } = change.variable;
      const culprit = typeof step === "string" ? `the scenario's ${step}` : `the tool ${step.tool.name}`;
      const what = name === "default" ? "the default export" : `"${name}"`;
      this.fault ??= new AreError(
        `${culprit} changes ${what}${place}, which all episodes share; ${mayBeCache(change) ? FILL_ADVICE : COPY_ADVICE}`,
      );
    };
  }

  /** What a write tool adds, or what the validator looks up, is more likely a record of what some agent did. */
  #mayFill(step: Step, { variable, inside }: Change): boolean {
    if (step === "set-up") return true;
    if (step === "validate()") return !inside || !this.#judged.has(variable);
    return step.tool.operation !== "write" && !this.#judged.has(variable);
  }
}
