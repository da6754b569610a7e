/** A lock that goes round its members in a fixed order, however long each one is away. */
export class RoundRobinLock<Member> {
  /** The first holds the lock. */
  readonly #rotation: Member[];
  readonly #waiting = new Map<Member, () => void>();
  #isOpen = false;

  constructor(first: Member) {
    this.#rotation = [first];
  }

  async acquire(member: Member): Promise<void> {
    if (!this.#isOpen && this.#rotation[0] !== member)
      await new Promise<void>((wake) => this.#waiting.set(member, wake));
  }

  /** The holder goes to the back. */
  release(): void {
    this.#rotation.push(...this.#rotation.splice(0, 1));
    this.#wakeHolder();
  }

  /** The holder leaves, and `successors` take its place. */
  handOver(successors: readonly Member[]): void {
    this.#rotation.splice(0, 1, ...successors);
    this.#wakeHolder();
  }

  /** Stops holding anyone back, so that all can find out that the episode is over. */
  open(): void {
    this.#isOpen = true;
    for (const wake of this.#waiting.values()) wake();
  }

  #wakeHolder(): void {
    const holder = this.#rotation[0] as Member;
    this.#waiting.get(holder)?.();
    this.#waiting.delete(holder);
  }
}
