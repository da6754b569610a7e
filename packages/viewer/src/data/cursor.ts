import { randomUUID } from "node:crypto";

/** Makes the cursors of one list that only grows. Those of any other list, or of another process, mean nothing to it. */
export class Cursors {
  readonly #prefix = `${randomUUID().slice(0, 8)}.`;

  at(length: number): string {
    return this.#prefix + length;
  }

  /** `undefined` if the asker must start over. */
  positionOf(cursor: string | undefined): number | undefined {
    const position = cursor?.startsWith(this.#prefix) ? Number(cursor.slice(this.#prefix.length)) : Number.NaN;
    return Number.isInteger(position) ? position : undefined;
  }
}
