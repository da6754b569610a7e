import { isDeepStrictEqual } from "node:util";
import { ProviderError } from "../errors.ts";
import type { IntentRecord, LiveRecord, TraceEvent, TraceRecord } from "../trace.ts";

/** Answers live tools from an earlier trace, so that a replay reaches nothing outside. */
export class LiveReplay {
  readonly #calls: TraceEvent[];
  readonly #fetches: LiveRecord[];
  readonly #goesLive: boolean;
  #callsDone = 0;

  constructor(trace: readonly TraceRecord[], goesLive = false) {
    this.#goesLive = goesLive;
    this.#calls = trace.filter((record): record is TraceEvent => record.kind === "event" && "durationMs" in record);
    this.#fetches = trace.filter((record) => record.kind === "live");
  }

  nextCall({ app, tool, args }: IntentRecord): TraceEvent | undefined {
    const recorded = this.#calls[this.#callsDone++];
    if (!recorded && this.#goesLive) return undefined;
    if (recorded?.app === app && recorded.tool === tool && isDeepStrictEqual(recorded.args, args)) return recorded;
    const show = (call: Pick<TraceEvent, "app" | "tool" | "args">): string =>
      `${call.app}__${call.tool} ${JSON.stringify(call.args)}`;
    throw new ProviderError(
      `the replay diverges at live call ${this.#callsDone}: ${show({ app, tool, args })}, ` +
        `where the recording has ${recorded ? show(recorded) : "none"}`,
    );
  }

  nextFetch(app: string, label: string): LiveRecord | undefined {
    const index = this.#fetches.findIndex((record) => record.app === app && record.label === label);
    if (index >= 0) return this.#fetches.splice(index, 1)[0];
    if (this.#goesLive) return undefined;
    throw new ProviderError(`the recording holds no "${label}" for ${app}`);
  }
}
