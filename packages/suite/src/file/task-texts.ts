import { SetupError } from "@are-sim/core";
import { MAX_BYTES, readText, sizeText } from "@are-sim/files";
import type { SuiteFile } from "./schema.ts";
import type { YamlSource } from "./yaml-source.ts";

/** Fills in the prompts and files of a suite's tasks, within one limit: variables and `from` can multiply a small file. */
export class TaskTexts {
  readonly #path: string;
  readonly #variables: [placeholder: string, value: string][];
  #length = 0;

  constructor({ vars }: SuiteFile, source: YamlSource) {
    this.#path = source.path;
    this.#variables = Object.entries(vars ?? {}).map(([name, value]) => {
      const printed = typeof value === "boolean" ? (value ? "True" : "False") : source.asPython(["vars", name], value);
      return [`{${name}}`, String(printed).trimEnd()];
    });
  }

  /** In the order of the variables, so that one may use a later one. */
  prompt(written: string): string {
    let text = written;
    for (const [placeholder, value] of this.#variables) {
      if (!text.includes("{")) break;
      const parts = text.split(placeholder);
      this.#add((parts.length - 1) * value.length);
      text = parts.join(value);
    }
    return text;
  }

  file(path: string): string {
    const text = readText(path, MAX_BYTES.suite);
    this.#add(text.length);
    return text;
  }

  #add(length: number): void {
    this.#length += length;
    if (this.#length > MAX_BYTES.taskTexts)
      throw new SetupError(
        `${this.#path}: vars and from add over the limit of ${sizeText(MAX_BYTES.taskTexts)} to its tasks; put large files in the agent's folder`,
      );
  }
}
