import type { RemoteEpisode } from "./remote-episode.ts";

/** The episodes for which a run is waiting. */
export class HeldEpisodes {
  readonly #held = new Map<number, { episode: RemoteEpisode; resolve(): void; reject(error: unknown): void }>();

  get all(): RemoteEpisode[] {
    return Array.from(this.#held.values(), ({ episode }) => episode);
  }

  get(number: number): RemoteEpisode | undefined {
    return this.#held.get(number)?.episode;
  }

  hold(episode: RemoteEpisode): Promise<void> {
    return new Promise((resolve, reject) => this.#held.set(episode.spec.number, { episode, resolve, reject }));
  }

  /** Ends the wait for an episode. With a failure, that stops the run. */
  release({ spec }: RemoteEpisode, failure?: unknown): void {
    const held = this.#held.get(spec.number);
    this.#held.delete(spec.number);
    if (failure) held?.reject(failure);
    else held?.resolve();
  }

  /** Ends the wait for an episode that will not end, and stores what is known of it. */
  abandon(episode: RemoteEpisode, reason: string, failure?: unknown): void {
    if (!this.#held.has(episode.spec.number)) return;
    try {
      episode.abandon(reason);
      this.release(episode, failure);
    } catch (error) {
      this.release(episode, error);
    }
  }
}
