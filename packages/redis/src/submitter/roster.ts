import { parseJson } from "@are-sim/files";
import type { EpisodeSpec } from "@are-sim/runner";
import { type Presence, presenceShape, refusalOf } from "../protocol.ts";

/** The workers that attend a run. One lives while its entry keeps changing, so no two clocks need agree. */
export class Roster {
  readonly #seen = new Map<string, { text: string; changedAt: number; presence: Presence }>();
  readonly #stallMs: number;
  #living: Presence[] = [];

  constructor(stallMs: number) {
    this.#stallMs = stallMs;
  }

  update(entries: Record<string, string>): void {
    const now = performance.now();
    for (const [id, text] of Object.entries(entries)) {
      if (this.#seen.get(id)?.text !== text)
        this.#seen.set(id, { text, changedAt: now, presence: presenceShape.parse(parseJson(text)) });
    }
    this.#living = [...this.#seen].flatMap(([id, { changedAt, presence }]) =>
      Object.hasOwn(entries, id) && now - changedAt < this.#stallMs ? presence : [],
    );
  }

  get hasMember(): boolean {
    return this.#living.some(({ refusal }) => refusal === undefined);
  }

  /** Whether some worker can play one of these episodes. */
  canPlay(waiting: readonly EpisodeSpec[]): boolean {
    if (waiting.length === 0) return this.hasMember;
    return this.#living.some((worker) => waiting.some(({ scenario }) => !refusalOf(worker, scenario)));
  }

  /** What one worker has against the first of them. */
  refusalOf(waiting: readonly EpisodeSpec[]): string | undefined {
    const [worker] = this.#living;
    const reason = worker && refusalOf(worker, waiting[0]?.scenario ?? "");
    return reason && `worker ${worker.name} refuses: ${reason}`;
  }

  get slots(): number {
    return this.#living.reduce((sum, { slots }) => sum + slots, 0);
  }

  get refusals(): string[] {
    return this.#living.flatMap(({ name, refusal, lacks = {} }) =>
      refusal
        ? `worker ${name} refuses this run: ${refusal}`
        : Object.values(lacks).map((reason) => `worker ${name} refuses a part of this run: ${reason}`),
    );
  }
}
