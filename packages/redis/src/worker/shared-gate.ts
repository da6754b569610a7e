import { hash, randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { type Gate, SUCCESSES_PER_SLOT } from "@are-sim/agents";
import type { Redis } from "ioredis";
import PQueue from "p-queue";
import { PREFIX } from "../keys.ts";

/** How long a dead worker's request keeps its place. */
const PLACE_MS = 5000;
/** How long a provider's limit is remembered after its last request. */
const MEMORY_MS = 60_000;
const POLL_MS = 50;

/** Times are Redis's own, so that the workers' clocks need not agree. A limit of 0 is none. */
const PRELUDE = `
local state, places, place = KEYS[1], KEYS[2], ARGV[1]
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local limit = tonumber(redis.call('HGET', state, 'limit') or 0)
local pausedUntil = tonumber(redis.call('HGET', state, 'pausedUntil') or 0)
redis.call('ZREMRANGEBYSCORE', places, 0, now)
`;
const ENTER = `${PRELUDE}
if not redis.call('ZSCORE', places, place) then
  if now < pausedUntil then return {pausedUntil - now} end
  if limit > 0 and redis.call('ZCARD', places) >= limit then return {${POLL_MS}} end
end
redis.call('ZADD', places, now + ${PLACE_MS}, place)
redis.call('PEXPIRE', places, ${PLACE_MS})
return {0, limit}`;
const LEAVE = `${PRELUDE}
local delay, limitAtStart = tonumber(ARGV[2]), tonumber(ARGV[3])
if delay then
  pausedUntil = math.max(pausedUntil, now + delay)
  local running = redis.call('ZCARD', places)
  if limit == 0 then limit = math.max(1, math.floor(running / 2))
  elseif limitAtStart > 0 and limit >= limitAtStart then limit = math.max(1, math.floor(math.min(limit, running) / 2)) end
  redis.call('HSET', state, 'limit', limit, 'pausedUntil', pausedUntil, 'successes', 0)
elseif limit > 0 and redis.call('HINCRBY', state, 'successes', 1) >= ${SUCCESSES_PER_SLOT} * limit then
  redis.call('HSET', state, 'limit', limit + 1, 'successes', 0)
end
redis.call('PEXPIRE', state, math.max(0, pausedUntil - now) + ${MEMORY_MS})
redis.call('ZREM', places, place)`;

/** A provider's `RateGate` with its counts in Redis, so that a 429 to one worker holds back all of them. */
export class SharedGate implements Gate {
  readonly #redis: Redis;
  readonly #keys: string[];
  /** Only the request that has waited longest asks for a place. */
  readonly #line = new PQueue({ concurrency: 1 });

  constructor(redis: Redis, baseUrl: string) {
    const key = `${PREFIX}:gate:${hash("sha256", baseUrl).slice(0, 16)}`;
    this.#redis = redis;
    this.#keys = [key, `${key}:places`];
  }

  async pass<Result>(
    signal: AbortSignal,
    request: (throttle: (delayMs: number) => void) => Promise<Result>,
  ): Promise<Result> {
    const place = randomUUID();
    const limitAtStart = await this.#line.add(() => this.#enter(place, signal), { signal });
    const renewal = setInterval(() => this.#call(ENTER, place).catch(() => {}), PLACE_MS / 3);
    let delay: number | "" = "";
    try {
      return await request((delayMs) => {
        delay = Math.ceil(delayMs);
      });
    } finally {
      clearInterval(renewal);
      // Not awaited: a reply that was paid for must not wait for Redis. A place that is not given up expires.
      this.#call(LEAVE, place, delay, limitAtStart).catch(() => {});
    }
  }

  async #enter(place: string, signal: AbortSignal): Promise<number> {
    for (;;) {
      const [waitMs, limit = 0] = (await this.#call(ENTER, place)) as number[];
      if (!waitMs) return limit;
      await sleep(waitMs, undefined, { signal });
    }
  }

  #call(script: string, ...args: (string | number)[]): Promise<unknown> {
    return this.#redis.eval(script, 2, ...this.#keys, ...args);
  }
}
