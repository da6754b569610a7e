import { isDeepStrictEqual } from "node:util";
import { AreError, type TraceEvent, type TraceRecord } from "@are-sim/core";
import { sortKeys } from "../sort-keys.ts";
import { isAgentStep } from "./recording.ts";

const EXCERPT_LENGTH = 80;
/** Not the id: adding an event to a flow renumbers those after it. */
const COMPARED = ["type", "app", "tool", "time", "args", "error", "result"] as const;

/** Checks are left out, since they are part of the judging that a replay may change. */
export function isHappening(record: TraceRecord): record is TraceEvent {
  return record.kind === "event" && record.type !== "VALIDATION" && record.type !== "CONDITION";
}

/** Equal for two events that a replay would take for the same, apart from when they happened. */
export function gistOf(event: TraceEvent): string {
  return JSON.stringify(
    COMPARED.map((name) => (name === "time" ? null : event[name])),
    sortKeys,
  );
}

/** Holds a replay to its recording, event by event: replies that were given to another world prove nothing. */
export class DivergenceCheck {
  readonly #expected: { event: TraceEvent; step: number }[] = [];
  readonly #isOpenEnded: boolean;
  #seen = 0;

  constructor(trace: readonly TraceRecord[], { isOpenEnded }: { isOpenEnded: boolean }) {
    this.#isOpenEnded = isOpenEnded;
    let step = 0;
    for (const record of trace) {
      if (isAgentStep(record) || (record.kind === "note" && (record.data as { move?: string })?.move === "step"))
        step++;
      if (isHappening(record)) this.#expected.push({ event: record, step });
    }
  }

  /** Throws at the first event that is not the recorded one. */
  observe(record: TraceRecord): void {
    if (!isHappening(record)) return;
    const expected = this.#expected[this.#seen++]?.event;
    if (!expected) {
      if (!this.#isOpenEnded) throw this.#divergence(`${title(record)} is not in the recording`);
      return;
    }
    const field = COMPARED.find((name) => !isDeepStrictEqual(record[name], expected[name]));
    if (field === "type" || field === "app" || field === "tool")
      throw this.#divergence(`${title(record)} took the place of ${title(expected)}`);
    if (field)
      throw this.#divergence(`${title(record)} differs in its ${field}: ${contrast(expected[field], record[field])}`);
  }

  /** For a replay that has ended: the divergence, if it left recorded events out. */
  findMissing(): AreError | undefined {
    const missing = this.#expected[this.#seen++]?.event;
    return missing && this.#divergence(`${title(missing)} did not happen`);
  }

  #divergence(what: string): AreError {
    const { step = 0 } = this.#expected[this.#seen - 1] ?? this.#expected.at(-1) ?? {};
    return new AreError(`the replay diverges at step ${step}, event ${this.#seen}: ${what}`);
  }
}

function title({ type, app, tool, time }: TraceEvent): string {
  return `${type} ${app}__${tool} at ${time} s`;
}

/** Shows both values from just before the place where they part. */
function contrast(was: unknown, now: unknown): string {
  const [before = "nothing", after = "nothing"] = [JSON.stringify(was), JSON.stringify(now)];
  let common = 0;
  while (common < before.length && before[common] === after[common]) common++;
  const start = Math.max(0, common - EXCERPT_LENGTH / 2);
  const excerpt = (text: string): string =>
    `${start > 0 ? "…" : ""}${text.slice(start, start + EXCERPT_LENGTH)}${text.length > start + EXCERPT_LENGTH ? "…" : ""}`;
  return `it was ${excerpt(before)}, and is now ${excerpt(after)}`;
}
