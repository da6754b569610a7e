import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Budget, type TraceRecord, type Usage } from "@are-sim/core";
import PQueue from "p-queue";
import { ORPHAN_SECONDS } from "../keys.ts";
import type { Ending } from "../protocol.ts";
import type { JoinedRun } from "./joined-run.ts";

const RETRY_MS = 250;

/**
 * The first message claims the episode, and each later one must follow the last that Redis holds. So only one attempt
 * can end it, a log has no gap, and a command that the client sends again after a reconnect counts once.
 */
const APPEND = `
local run, episodes, tries, log, lease = unpack(KEYS)
local number, attempt, index, spent, cost, tokens, body, isLast, expiry = unpack(ARGV)
if redis.call('EXISTS', run) == 0 then return {'absent'} end
local state = redis.call('HGET', episodes, number)
local reached = isLast == '1' and 'done:' .. attempt or attempt .. ':' .. index
local isOwner = state == reached
if not isOwner then
  local isWanted = state and state:sub(1, 5) ~= 'done:' and redis.call('EXISTS', lease) == 1
  isOwner = state == attempt .. ':' .. (index - 1) or (index == '0' and isWanted)
  redis.call('HINCRBYFLOAT', run, 'costUsd', cost)
  redis.call('HINCRBYFLOAT', run, 'unpricedTokens', tokens)
  if isOwner then redis.call('HSET', episodes, number, reached) end
  if isOwner and index == '0' then redis.call('HINCRBY', tries, number, 1) end
  if isOwner or (state and spent ~= '[]') then
    redis.call('XADD', log, '*', 'attempt', attempt, 'spent', spent, 'body', isOwner and body or '')
    redis.call('EXPIRE', log, expiry)
  end
end
return {isOwner and 'owner' or 'replaced', unpack(redis.call('HMGET', run, 'costUsd', 'unpricedTokens', 'isCancelled'))}`;

/** One attempt's line to the submitter. It is the attempt's budget too, since each reply says what the run has spent. */
export class AttemptLog extends Budget {
  readonly #run: JoinedRun;
  readonly #number: number;
  readonly #attempt = randomUUID();
  readonly #stop = new AbortController();
  readonly #turns = new PQueue({ concurrency: 1 });
  #records: string[] = [];
  #warnings: string[] = [];
  #unsent: Usage[] = [];
  #index = -1;
  #isOwner = true;

  constructor(run: JoinedRun, number: number) {
    super(run.plan.limits);
    this.#run = run;
    this.#number = number;
    setMaxListeners(0, this.#stop.signal);
  }

  /** Aborts when the run is cancelled, or the episode is no longer this attempt's. */
  get signal(): AbortSignal {
    return this.#stop.signal;
  }

  get isOwner(): boolean {
    return this.#isOwner;
  }

  write(record: TraceRecord): void {
    if (this.#isOwner) this.#records.push(JSON.stringify(record));
  }

  warn(message: string): void {
    this.#warnings.push(message);
  }

  override spend(usage: Usage): void {
    super.spend(usage);
    this.#unsent.push(usage);
    this.poll();
  }

  override readonly catchUp = async (): Promise<void> => {
    await this.send();
    this.signal.throwIfAborted();
  };

  /** Sends in the background, unless a message is already waiting for its turn. */
  poll(): void {
    if (this.#turns.size === 0) void this.send();
  }

  send(ending?: Ending): Promise<void> {
    return this.#turns.add(() =>
      this.#append(ending).catch((error) => {
        this.#run.report(error);
        this.#disown();
      }),
    );
  }

  async #append(ending: Ending | undefined): Promise<void> {
    const { redis, keys, redact, name, stallMs } = this.#run;
    const [records, warnings, spent] = [this.#records, this.#warnings, this.#unsent];
    [this.#records, this.#warnings, this.#unsent] = [[], [], []];
    if (!this.#isOwner && spent.length === 0) return;
    // With nothing new, the last index is given again, which only asks how things stand.
    if (this.#index < 0 || ending || records.length + warnings.length + spent.length > 0) this.#index++;
    const rest = JSON.stringify({ worker: name, warnings, ending }).slice(1);
    const body = redact(`{"records":[${records.join(",")}],${rest}`);
    const sum = new Budget();
    for (const usage of spent) sum.spend(usage);
    const append = (): Promise<unknown> =>
      redis.eval(
        ...([APPEND, 5, keys.run, keys.episodes, keys.tries, keys.log(this.#number), keys.lease] as const),
        ...[this.#number, this.#attempt, this.#isOwner ? this.#index : -1, JSON.stringify(spent)],
        ...[sum.spent.costUsd, sum.spent.unpricedTokens, body, ending ? 1 : 0, ORPHAN_SECONDS],
      );

    let [standing, costUsd, unpricedTokens, isCancelled] = (await append()) as string[];
    if (standing !== "owner") this.#disown();
    // If Redis has lost the run, its submitter posts it again, and what was spent must still count.
    for (let waited = 0; standing === "absent" && spent.length > 0 && waited < stallMs; waited += RETRY_MS) {
      await sleep(RETRY_MS);
      [standing] = (await append()) as string[];
    }
    if (isCancelled) this.#stop.abort();
    this.spent = { costUsd: Number(costUsd ?? 0), unpricedTokens: Number(unpricedTokens ?? 0) };
    for (const usage of this.#unsent) super.spend(usage);
  }

  #disown(): void {
    this.#isOwner = false;
    this.#stop.abort();
  }
}
