import { parseJson } from "@are-sim/files";
import { type Presence, presenceShape } from "../protocol.ts";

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

  get hasFitWorker(): boolean {
    return this.#living.some(({ refusal }) => refusal === undefined);
  }

  get slots(): number {
    return this.#living.reduce((sum, { slots }) => sum + slots, 0);
  }

  get refusals(): string[] {
    return this.#living.flatMap(({ name, refusal }) => (refusal ? `worker ${name} refuses this run: ${refusal}` : []));
  }
}
