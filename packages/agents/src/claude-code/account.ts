import { addUsage, emptyUsage, type Usage } from "@are-sim/core";

type PriceOf = (usage: Usage, model: string) => number | null;

/** Reports what a session spends as it goes, so that episodes which run side by side keep to one budget. */
export class Account {
  readonly #priceOf: PriceOf;
  readonly #onUsage: (usage: Usage) => void;
  #reported = emptyUsage();
  /** The input of the reply that is being written, which is billed even if that is cut off. */
  #advance = emptyUsage();
  /** Requests to a Claude that is newer than the price list. They wait for Claude Code to price them. */
  #unpriced = emptyUsage();

  constructor(priceOf: PriceOf, onUsage: (usage: Usage) => void) {
    this.#priceOf = priceOf;
    this.#onUsage = onUsage;
  }

  beginReply(input: Usage, model: string): void {
    const costUsd = this.#priceOf(input, model);
    this.#advance = costUsd === null ? emptyUsage() : { ...input, costUsd };
    if (costUsd !== null) this.#report(this.#advance);
  }

  endReply(usage: Usage, model: string): void {
    const costUsd = this.#priceOf(usage, model);
    if (costUsd === null && model.startsWith("claude-")) this.#unpriced = addUsage(this.#unpriced, usage);
    else this.#report(beyond({ ...usage, costUsd }, this.#advance));
  }

  /** Claude Code's own total puts ours right, but it leaves out some replies that were cut off. */
  settle(total: Usage): void {
    this.#unpriced = emptyUsage();
    const rest = beyond(total, this.#reported);
    if (total.inputTokens < this.#reported.inputTokens) rest.costUsd &&= Math.max(0, rest.costUsd);
    if (Object.values(rest).some((amount) => amount === null || Math.abs(amount) > 1e-9)) this.#report(rest);
  }

  close(): void {
    if (this.#unpriced.requests > 0) this.#report(this.#unpriced);
  }

  #report(usage: Usage): void {
    this.#reported = addUsage(this.#reported, usage);
    this.#onUsage(usage);
  }
}

function beyond(whole: Usage, part: Usage): Usage {
  const missing = (key: Exclude<keyof Usage, "costUsd">): number => Math.max(0, whole[key] - part[key]);
  return {
    requests: missing("requests"),
    inputTokens: missing("inputTokens"),
    outputTokens: missing("outputTokens"),
    cacheReadTokens: missing("cacheReadTokens"),
    cacheWriteTokens: missing("cacheWriteTokens"),
    costUsd: whole.costUsd === null || part.costUsd === null ? null : whole.costUsd - part.costUsd,
  };
}
