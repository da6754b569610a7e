/** The limits of a run. This module imports nothing, so that `--help` can show them without loading the rest. */
export const DEFAULTS = {
  maxSteps: 200,
  timeoutSeconds: 1800,
  maxCostUsd: 20,
  maxUnpricedTokens: 5_000_000,
  concurrency: 8,
};

export const WORKER_DEFAULTS = { waitSeconds: 120, stallSeconds: 30 };
