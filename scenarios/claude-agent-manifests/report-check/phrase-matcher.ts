interface State<Value> {
  next?: Map<string, State<Value>>;
  fallback?: State<Value>;
  /** The longest phrase that ends here. */
  match?: PhraseMatch<Value>;
}

export interface PhraseMatch<Value> {
  value: Value;
  /** In tokens. */
  length: number;
}

/**
 * Aho-Corasick over tokens, so the time is linear in the phrases plus the text. It reads backwards, which yields the
 * longest phrase that starts at each token.
 */
export class PhraseMatcher<Value> {
  readonly #root: State<Value> = {};

  constructor(phrases: Iterable<readonly [tokens: readonly string[], value: Value]>) {
    for (const [tokens, value] of phrases) {
      let state = this.#root;
      for (const token of tokens.toReversed()) {
        state.next ??= new Map();
        const next = state.next.get(token) ?? {};
        state.next.set(token, next);
        state = next;
      }
      if (tokens.length > 0) state.match = { value, length: tokens.length };
    }
    const queue = [this.#root];
    for (const state of queue) {
      for (const [token, next] of state.next ?? []) {
        next.fallback = this.#advance(state.fallback, token);
        next.match ??= next.fallback.match;
        queue.push(next);
      }
    }
  }

  longestAtEach(tokens: readonly { key: string }[]): (PhraseMatch<Value> | undefined)[] {
    const matches = new Array<PhraseMatch<Value> | undefined>(tokens.length);
    let state = this.#root;
    for (let at = tokens.length - 1; at >= 0; at--) {
      state = this.#advance(state, (tokens[at] as { key: string }).key);
      matches[at] = state.match;
    }
    return matches;
  }

  #advance(from: State<Value> | undefined, token: string): State<Value> {
    for (let state = from; state; state = state.fallback) {
      const next = state.next?.get(token);
      if (next) return next;
    }
    return this.#root;
  }
}
