import { setTimeout as sleep } from "node:timers/promises";
import type { SharedV3Warning } from "@ai-sdk/provider";
import {
  ContextOverflow,
  IncompleteError,
  type Model,
  type ModelContext,
  type ModelReply,
  type ModelRequest,
  ProviderError,
  type Usage,
} from "@are-sim/core";
import type { Env } from "../env.ts";
import { toCallOptions } from "./call-options.ts";
import { cutOffUsage } from "./estimate.ts";
import { diagnose, mayBeBilled } from "./failures.ts";
import { loadPricing } from "./prices.ts";
import { loadProvider } from "./providers.ts";
import { type Gate, gateFor } from "./rate-gate.ts";
import { type Ask, readStream } from "./read-stream.ts";
import { type ModelSpec, type Route, resolveRoute } from "./route.ts";
import { complaintAbout, type SettingOptions, toSettingOptions } from "./setting-options.ts";
import type { ModelSettings } from "./settings.ts";

const MAX_RETRIES = 6;
const FIRST_DELAY_MS = 500;
const MAX_RETRY_AFTER_MS = 15 * 60_000;

/** A model behind a provider's API. */
export class HttpModel implements Model {
  readonly name: string;
  readonly #route: Route;
  readonly #gate: Gate;
  readonly #settings: ModelSettings;
  readonly #settingOptions: SettingOptions;
  readonly #complaints = new Set<string>();
  #ask: Promise<Ask> | undefined;
  #pricing: ReturnType<typeof loadPricing> | undefined;

  constructor(spec: ModelSpec, env: Env, settings: ModelSettings = {}) {
    this.name = spec.model;
    this.#route = resolveRoute(spec, env);
    this.#gate = gateFor(this.#route.baseUrl);
    this.#settings = settings;
    this.#settingOptions = toSettingOptions(settings, this.#route);
  }

  get hasCustomAddress(): boolean {
    return this.#route.hasCustomAddress;
  }

  async priceOf(usage: Usage): Promise<number | null> {
    this.#pricing ??= loadPricing(this.#route.priceList);
    return (await this.#pricing)(usage, this.#route.modelId);
  }

  async generate(request: ModelRequest, context: ModelContext): Promise<ModelReply> {
    const { signal } = context;
    for (let retries = 0; ; retries++) {
      let sending: Promise<ModelReply | { retryInMs: number }> | undefined;
      const attempt = await this.#gate
        .pass(signal, (throttle) => {
          sending = this.#send(request, context).catch(async (error) => {
            if (mayBeBilled(error)) context.spend?.(await cutOffUsage(this, request));
            return { retryInMs: this.#planRetry(error, retries, context, throttle) };
          });
          return sending;
        })
        // On an abort the gate gives up at once, before the request has been counted.
        .catch((error) => sending ?? Promise.reject(error));
      if ("retryInMs" in attempt) await sleep(attempt.retryInMs, undefined, { signal });
      else return { ...attempt, usage: { ...attempt.usage, costUsd: await this.priceOf(attempt.usage) } };
    }
  }

  async #send(request: ModelRequest, { signal, warn }: ModelContext): Promise<ModelReply> {
    this.#ask ??= loadProvider(this.#route);
    const ask = await this.#ask;
    const started = performance.now();
    const parts = await ask(
      { abortSignal: signal, ...toCallOptions(request, this.#route, this.#settingOptions) },
      warn,
    );
    const reply = await readStream(parts, (warning) => this.#warnOnce(warning, warn));
    return { ...reply, durationMs: Math.round(performance.now() - started) };
  }

  #warnOnce(warning: SharedV3Warning, warn: ModelContext["warn"]): void {
    const complaint = complaintAbout(this.#settings, warning);
    if (!complaint || this.#complaints.has(complaint)) return;
    this.#complaints.add(complaint);
    warn(`${this.name}: ${complaint}`);
  }

  /** Returns how long to wait, or throws if trying again would not help. */
  #planRetry(
    error: unknown,
    retries: number,
    { signal, warn }: ModelContext,
    throttle: (delayMs: number) => void,
  ): number {
    signal.throwIfAborted();
    const { description, isPassing, isRateLimit, isHostedOverflow, retryAfterMs } = diagnose(error, this.#route);
    const problem = `${this.name}: ${description}`;
    if (isHostedOverflow) throw new ContextOverflow(problem);
    if (!isPassing) throw new ProviderError(problem);
    if (retries === MAX_RETRIES) throw new ProviderError(`${problem} (after ${retries} retries)`);
    // The jitter keeps episodes that were turned away together from coming back together.
    const delayMs = retryAfterMs ?? FIRST_DELAY_MS * 2 ** retries * (1 + Math.random() / 4);
    const seconds = Number((delayMs / 1000).toFixed(1));
    if (delayMs > MAX_RETRY_AFTER_MS) throw new IncompleteError(`${problem} (it asks for a wait of ${seconds} s)`);
    if (isRateLimit) throttle(delayMs);
    warn(`${problem}; retry ${retries + 1} of ${MAX_RETRIES} in ${seconds} s`);
    return delayMs;
  }
}
