import { randomUUID } from "node:crypto";
import { messageOf } from "@are-sim/core";
import { ORPHAN_SECONDS, RUNS, RunKeys } from "../keys.ts";
import type { Notice, Presence } from "../protocol.ts";
import type { WorkerSetup } from "./joined-run.ts";
import { Membership } from "./membership.ts";

/** BullMQ makes keys with no expiry, also for a run that has just been removed. */
const TIDY = `
local isPosted = redis.call('EXISTS', KEYS[2]) == 1
if not isPosted then redis.call('SREM', KEYS[1], ARGV[1]) end
local expiry = redis.call('TTL', KEYS[2])
for index = 3, #KEYS do
  if isPosted then redis.call('EXPIRE', KEYS[index], expiry > 0 and expiry or ARGV[2]) else redis.call('DEL', KEYS[index]) end
end`;
const SIGN = "if redis.call('EXISTS', KEYS[1]) == 1 then redis.call('HSET', KEYS[2], ARGV[1], ARGV[2]) end";

interface Standing {
  membership?: Membership;
  refusal?: string;
}

/** Keeps a worker in every run whose submitter lives, as a member or with a refusal. */
export class Attendance {
  readonly #setup: WorkerSetup;
  readonly #say: (message: string) => void;
  readonly #id = randomUUID();
  readonly #runs = new Map<string, Standing & { session: string }>();
  readonly #leaving = new Set<Promise<unknown>>();
  #beats = 0;

  constructor(setup: WorkerSetup, say: (message: string) => void) {
    this.#setup = setup;
    this.#say = say;
  }

  get memberships(): Membership[] {
    return [...this.#runs.values()].flatMap(({ membership }) => membership ?? []);
  }

  async refresh(slots: number): Promise<void> {
    const { redis, name, report } = this.#setup;
    for (const id of new Set([...(await redis.smembers(RUNS)), ...this.#runs.keys()])) {
      const keys = new RunKeys(id);
      const [notice, hasSubmitter] = await Promise.all([redis.hgetall(keys.run), redis.exists(keys.lease)]);
      const session = hasSubmitter ? notice.session : undefined;
      const known = this.#runs.get(id);
      if (known ? known.session !== session : !notice.session) this.#leave(id).catch(report);
      if (session === undefined) continue;
      const standing = this.#runs.get(id) ?? (await this.#join(keys, notice as unknown as Notice));
      const { refusal = standing.refusal, lacks } = standing.membership ?? {};
      const presence: Presence = { name, slots: refusal ? 0 : slots, refusal, lacks };
      await redis.eval(SIGN, 2, keys.run, keys.workers, this.#id, JSON.stringify({ ...presence, beat: ++this.#beats }));
    }
  }

  async leaveAll(): Promise<void> {
    const ids = [...this.#runs.keys()];
    await Promise.all([...ids.map((id) => this.#leave(id)), ...this.#leaving]);
    for (const id of ids) await this.#setup.redis.hdel(new RunKeys(id).workers, this.#id);
  }

  async #join(keys: RunKeys, notice: Notice): Promise<Standing> {
    const standing: Standing = await Membership.open(this.#setup, keys, notice).then(
      (membership) => ({ membership }),
      (error) => ({ refusal: this.#setup.redact(messageOf(error)) }),
    );
    this.#runs.set(keys.id, { session: notice.session, ...standing });
    this.#say(standing.refusal ? `Refused the run ${keys.id}: ${standing.refusal}` : `Joined the run ${keys.id}.`);
    for (const reason of Object.values(standing.membership?.lacks ?? {}))
      this.#say(`Refused a part of the run ${keys.id}: ${reason}`);
    return standing;
  }

  /** Its episodes that are under way go on, so that a resume need not pay for them again. */
  async #leave(id: string): Promise<void> {
    const { lasting } = new RunKeys(id);
    const closed = Promise.resolve(this.#runs.get(id)?.membership?.close());
    this.#runs.delete(id);
    const left = closed.then(() =>
      this.#setup.redis.eval(TIDY, lasting.length + 1, RUNS, ...lasting, id, ORPHAN_SECONDS),
    );
    this.#leaving.add(left);
    await left.finally(() => this.#leaving.delete(left));
  }
}
