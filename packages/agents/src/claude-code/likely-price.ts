import type { Model } from "@are-sim/core";
import { loadPricing } from "../models/prices.ts";
import type { ClaudeInstallation } from "./installation.ts";

const TIME_LIMIT_MS = 10_000;

/** For a forecast. A model that is newer than the price list costs what the newest of its family does. */
export function likelyClaudePrice(name: string, installation: ClaudeInstallation): Pick<Model, "priceOf"> {
  const given = name.replace(/^(anthropic|claude-code)\//, "");
  let resolved: Promise<string | undefined> | undefined;
  return {
    async priceOf(usage) {
      if (!given.startsWith("claude-")) resolved ??= resolveAlias(given, installation);
      const model = ((await resolved) ?? given).replace(/\[.*\]$/, "").toLowerCase();
      const priceOf = await loadPricing("anthropic");
      return priceOf(usage, model) ?? priceOf(usage, (await newestRelativeOf(model)) ?? model);
    },
  };
}

/** What an alias means depends on Claude Code's version, the account and the environment. Asking spends nothing. */
async function resolveAlias(model: string, installation: ClaudeInstallation): Promise<string | undefined> {
  const { ClaudeSession } = await import("./session.ts");
  const ignore = (): void => {};
  const listeners = { onEvent: ignore, onWarning: ignore, onUsage: ignore };
  const session = await ClaudeSession.start({
    installation,
    model,
    signal: new AbortController().signal,
    ...listeners,
  });
  const timer = setTimeout(() => void session.close(), TIME_LIMIT_MS);
  try {
    return await session.resolvedModel();
  } finally {
    clearTimeout(timer);
    await session.close();
  }
}

async function newestRelativeOf(model: string): Promise<string | undefined> {
  const { findProvider } = await import("@pydantic/genai-prices");
  const familyOf = (id: string): string | undefined => /^(?:claude-)?([a-z]+)(?:-\d|$)/.exec(id)?.[1];
  const family = familyOf(model);
  return findProvider({ providerId: "anthropic" })
    ?.models.flatMap(({ id }) => (family && familyOf(id) === family ? id : []))
    .sort(new Intl.Collator("en", { numeric: true }).compare)
    .at(-1);
}
