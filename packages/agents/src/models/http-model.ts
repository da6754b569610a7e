import { setTimeout as sleep } from "node:timers/promises";
import {
  IncompleteError,
  type Model,
  type ModelContext,
  type ModelReply,
  type ModelRequest,
  ProviderError,
} from "@are-sim/core";
import { toCallOptions } from "./call-options.ts";
import { diagnose } from "./failures.ts";
import { loadPricing } from "./prices.ts";
import { loadLanguageModel } from "./providers.ts";
import { readStream } from "./read-stream.ts";
import { type ModelSpec, type Route, resolveRoute } from "./route.ts";

const MAX_RETRIES = 6;
const FIRST_DELAY_MS = 500;
const MAX_RETRY_AFTER_MS = 15 * 60_000;

/** A model behind a provider's API. A missing key is refused here, before any request. */
export function httpModel(spec: ModelSpec, env: Record<string, string | undefined>): Model {
  const route = resolveRoute(spec, env);
  let languageModel: ReturnType<typeof loadLanguageModel> | undefined;
  let pricing: ReturnType<typeof loadPricing> | undefined;

  async function send(request: ModelRequest, signal: AbortSignal): Promise<ModelReply> {
    languageModel ??= loadLanguageModel(route);
    const { stream } = await (await languageModel).doStream({ ...toCallOptions(request, route), abortSignal: signal });
    const reply = await readStream(stream);
    pricing ??= loadPricing(route.priceList);
    reply.usage.costUsd = (await pricing)(reply.usage, route.modelId);
    return reply;
  }

  return {
    name: spec.model,
    generate: (request, context) => withRetries(() => send(request, context.signal), spec.model, route, context),
  };
}

async function withRetries(
  send: () => Promise<ModelReply>,
  name: string,
  route: Route,
  { signal, warn }: ModelContext,
): Promise<ModelReply> {
  for (let retries = 0; ; retries++) {
    try {
      return await send();
    } catch (error) {
      signal.throwIfAborted();
      const { description, isPassing, retryAfterMs } = diagnose(error, route);
      if (!isPassing) throw new ProviderError(`${name}: ${description}`);
      if (retries === MAX_RETRIES) throw new ProviderError(`${name}: ${description} (after ${retries} retries)`);
      // The jitter keeps episodes that were turned away together from coming back together.
      const delayMs = retryAfterMs ?? FIRST_DELAY_MS * 2 ** retries * (1 + Math.random() / 4);
      const seconds = Number((delayMs / 1000).toFixed(1));
      if (delayMs > MAX_RETRY_AFTER_MS)
        throw new IncompleteError(`${name}: ${description} (it asks for a wait of ${seconds} s)`);
      warn(`${name}: ${description}; retry ${retries + 1} of ${MAX_RETRIES} in ${seconds} s`);
      await sleep(delayMs, undefined, { signal });
    }
  }
}
