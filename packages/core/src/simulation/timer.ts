import type { Entry, Priority } from "./kernel.ts";

let timersMade = 0;

/** An entry that is no event: an app's alarm, a condition's next test, or a deadline. */
export class Timer implements Entry {
  isCancelled = false;
  readonly #age = timersMade++;

  constructor(
    readonly due: number,
    readonly priority: Priority,
    readonly order: number,
    readonly run: () => void,
  ) {}

  compareTo(other: Timer): number {
    return this.order - other.order || this.#age - other.#age;
  }

  cancel(): void {
    this.isCancelled = true;
  }
}
