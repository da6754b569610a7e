/** Lets actors touch the world one at a time, in a fixed rotation, however long each one thinks. */
export class Turnstile<Actor> {
  /** The first holds the turn. */
  readonly #rotation: Actor[];
  readonly #sleepers = new Map<Actor, () => void>();
  #isOpen = false;

  constructor(first: Actor) {
    this.#rotation = [first];
  }

  waitForTurn(actor: Actor): Promise<void> | undefined {
    if (this.#isOpen || this.#rotation[0] === actor) return undefined;
    return new Promise((wake) => this.#sleepers.set(actor, wake));
  }

  /** The holder goes to the back. */
  pass(): void {
    this.#rotation.push(...this.#rotation.splice(0, 1));
    this.#wakeHolder();
  }

  /** The holder leaves, and `successors` take its place. */
  handOver(successors: readonly Actor[]): void {
    this.#rotation.splice(0, 1, ...successors);
    this.#wakeHolder();
  }

  /** Stops holding anyone back, so that all can find out that the episode is over. */
  open(): void {
    this.#isOpen = true;
    for (const wake of this.#sleepers.values()) wake();
  }

  #wakeHolder(): void {
    const holder = this.#rotation[0] as Actor;
    this.#sleepers.get(holder)?.();
    this.#sleepers.delete(holder);
  }
}
