import { AreError, type ToolDefinition } from "@are-sim/core";
import { type ModuleVariable, Snapshot } from "../scenarios/module-variables.ts";

/** How many values a process compares for a scenario before it checks ever fewer calls. */
const FULL_CHECK_VALUES = 300_000;
/** What a check costs apart from its values, in the same unit. */
const CHECK_OVERHEAD = 300;

/** Notices when a tool changes a variable that outlives its episode. */
export class SharedState {
  /** Once it is set, no episode in this process starts from the world that its scenario describes. */
  fault: AreError | undefined;
  readonly #variables: readonly ModuleVariable[];
  readonly #judged: readonly ModuleVariable[];
  readonly #lateCalls = new Map<string, number>();
  #room = FULL_CHECK_VALUES;

  constructor(variables: readonly ModuleVariable[], validator: string) {
    const words = new Set(validator.match(/[\w$]+/g));
    this.#variables = variables;
    this.#judged = variables.filter(({ name }) => words.has(name));
  }

  isDue({ name }: ToolDefinition): boolean {
    if (this.#room > 0) return true;
    const calls = (this.#lateCalls.get(name) ?? 0) + 1;
    this.#lateCalls.set(name, calls);
    const isPowerOfTwo = (calls & (calls - 1)) === 0;
    return isPowerOfTwo;
  }

  /** Call what it returns before any code but the tool's has run. */
  watch(tool: ToolDefinition): () => void {
    // A read may fill a cache, so for it only the variables that the validator names count.
    const before = new Snapshot(this.#variables, tool.operation === "write" ? this.#variables : this.#judged);
    this.#room -= CHECK_OVERHEAD + before.size;
    return () => {
      const changed = before.findChanged();
      if (!changed) return;
      this.fault ??= new AreError(
        `the tool ${tool.name} changes "${changed.name}"${changed.place}, which all episodes share; keep state in an app's fields, and give each app its own copy with structuredClone()`,
      );
    };
  }
}
