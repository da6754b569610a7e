import { DEFAULTS } from "../defaults.ts";
import { ExhaustedError } from "../errors.ts";
import type { Model, ModelRequest, Usage } from "../model.ts";

export interface BudgetLimits {
  maxCostUsd?: number;
  /** The cap on models whose price is unknown. */
  maxUnpricedTokens?: number;
}

export type Spent = { costUsd: number; unpricedTokens: number };

/** What the episodes of one run may spend between them. Requests that are under way when it runs out still finish. */
export class Budget {
  readonly #maxCostUsd: number;
  readonly #maxUnpricedTokens: number;
  spent: Spent = { costUsd: 0, unpricedTokens: 0 };
  /**
   * For a budget that other processes spend too: tells them of a request, in case this one dies with it, and brings
   * `spent` up to date. What it gives is called when the request has ended.
   */
  readonly announce?: (model: Model, request: ModelRequest) => Promise<() => void>;

  constructor(limits: BudgetLimits = {}) {
    this.#maxCostUsd = limits.maxCostUsd ?? DEFAULTS.maxCostUsd;
    this.#maxUnpricedTokens = limits.maxUnpricedTokens ?? DEFAULTS.maxUnpricedTokens;
  }

  get remainingUsd(): number {
    return Math.max(0, this.#maxCostUsd - this.spent.costUsd);
  }

  /** `_isForReply` says that the request was announced, if this budget has `announce`. */
  spend(usage: Usage, _isForReply?: boolean): void {
    if (usage.costUsd === null) this.spent.unpricedTokens += usage.inputTokens + usage.outputTokens;
    this.spent.costUsd += usage.costUsd ?? usage.guessedCostUsd ?? 0;
  }

  requireFunds(): void {
    if (this.spent.costUsd >= this.#maxCostUsd) {
      throw new ExhaustedError(`the budget of USD ${this.#maxCostUsd} is spent (--max-cost)`);
    }
    if (this.spent.unpricedTokens >= this.#maxUnpricedTokens) {
      throw new ExhaustedError(
        `the budget of ${this.#maxUnpricedTokens} tokens with no known price is spent (--max-unpriced-tokens)`,
      );
    }
  }
}
