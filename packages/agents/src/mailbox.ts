/** Holds what arrives from outside until the agent's loop is ready for it. It has one reader. */
export class Mailbox<Item> {
  readonly #items: Item[] = [];
  #wake: (() => void) | undefined;

  readonly put = (item: Item): void => {
    this.#items.push(item);
    this.#wake?.();
  };

  /** Waits for the oldest item that matches, and leaves it there. */
  async peek(signal: AbortSignal, matches: (item: Item) => boolean = () => true): Promise<Item> {
    const wake = (): void => this.#wake?.();
    signal.addEventListener("abort", wake);
    try {
      for (;;) {
        signal.throwIfAborted();
        const item = this.#items.find(matches);
        if (item !== undefined) return item;
        await new Promise<void>((resolve) => {
          this.#wake = resolve;
        });
      }
    } finally {
      signal.removeEventListener("abort", wake);
    }
  }

  async take(signal: AbortSignal, matches?: (item: Item) => boolean): Promise<Item> {
    const item = await this.peek(signal, matches);
    this.remove(item);
    return item;
  }

  remove(item: Item): void {
    this.#items.splice(this.#items.indexOf(item), 1);
  }
}
