/** Runs an app's calls in turn, until the app is closed. */
export class OneAtATime {
  readonly #closing = new AbortController();
  #last: Promise<unknown> = Promise.resolve();

  /** `call` must end soon after its signal aborts. */
  run<Result>(call: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    const result = this.#last.then(() => call(this.#closing.signal));
    this.#last = result.catch(() => {});
    return result;
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await this.#last;
  }
}
