import { availableParallelism } from "node:os";
import { interruptionOf } from "@are-sim/core";
import PQueue from "p-queue";
import { type Assignment, Child, type ChildOptions } from "./child.ts";
import { BEAT_MS } from "./protocol.ts";

/** A child that takes up new work within this time has time to spare. */
const PROMPT_MS = 20;
/** Work must have waited for so many ticks, in all, before another process is worth its start. */
const TICKS_TO_GROW = 3;
/** A child that is silent for so long may be waiting for a program, and is not counted as using a core. */
const BLOCKED_MS = 2000;
const MAX_CHILDREN = 64;

interface Member {
  child: Child;
  /** When each piece of work was sent that it has yet to take up. */
  untaken: Map<object, number>;
  wasPrompt: boolean;
}

/**
 * The processes in which a command runs its user's code. One is enough for episodes that mostly wait for a model, and
 * there are more, up to one for each core, only while work waits for a processor.
 */
export class ProcessPool {
  readonly #options: ChildOptions;
  readonly #children = new Set<Child>();
  readonly #waiting = new Set<(member: Member) => void>();
  readonly #alone = new PQueue({ concurrency: 2 * availableParallelism() });
  #members: Member[] = [];
  #waitedTicks = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(options: ChildOptions) {
    this.#options = options;
  }

  run<Result>(work: Assignment): Promise<Result> {
    return new Promise<Result>((resolve, reject) => {
      const giveUp = (): void => void (this.#waiting.delete(start) && reject(interruptionOf(work.signal)));
      const start = (member: Member): void => {
        work.signal.removeEventListener("abort", giveUp);
        this.#give<Result>(member, work).then(resolve, reject);
      };
      this.#waiting.add(start);
      this.#handOut();
      if (work.signal.aborted) giveUp();
      else if (this.#waiting.has(start)) work.signal.addEventListener("abort", giveUp, { once: true });
    });
  }

  /** In a new process that gets no other work, so that whatever happens to that is this work's doing. */
  runAlone<Result>(work: Assignment): Promise<Result> {
    return this.#alone.add(async () => {
      if (work.signal.aborted) throw interruptionOf(work.signal);
      const child = this.#spawn();
      return child.run<Result>(work).finally(() => void child.stop());
    });
  }

  async close(): Promise<void> {
    clearInterval(this.#timer);
    await Promise.all(Array.from(this.#children, (child) => child.stop()));
  }

  #give<Result>(member: Member, work: Assignment): Promise<Result> {
    const { child, untaken } = member;
    const taken = (): void => {
      const sentAt = untaken.get(work);
      if (sentAt === undefined) return;
      untaken.delete(work);
      member.wasPrompt = performance.now() - sentAt < PROMPT_MS;
      this.#handOut();
    };
    untaken.set(work, performance.now());
    return child.run<Result>({ ...work, handlers: { ...work.handlers, taken } }).finally(taken);
  }

  #handOut(): void {
    for (const start of this.#waiting) {
      this.#members = this.#members.filter(({ child }) => child.isAlive);
      if (this.#members.length === 0) this.#grow();
      const [member] = this.#members.filter(isFree).sort((a, b) => a.child.load - b.child.load);
      if (!member) return;
      this.#waiting.delete(start);
      start(member);
    }
  }

  #tick(): void {
    // Work also waits inside a child, while another episode's code keeps that from yielding.
    const areAllBusy = this.#members.every(({ child }) => child.load > 1 && child.silentMs > 2 * BEAT_MS);
    if (this.#waiting.size === 0 && !(areAllBusy && this.#members.length > 0)) return;
    const working = this.#members.filter(({ child }) => child.silentMs < BLOCKED_MS).length;
    const hasRoom = working < availableParallelism() && this.#members.length < MAX_CHILDREN;
    if (hasRoom && ++this.#waitedTicks >= TICKS_TO_GROW) this.#grow();
    this.#handOut();
  }

  #grow(): void {
    this.#members.push({ child: this.#spawn(), untaken: new Map(), wasPrompt: false });
    this.#waitedTicks = 0;
    this.#timer ??= setInterval(() => this.#tick(), BEAT_MS).unref();
  }

  #spawn(): Child {
    const child = new Child(this.#options);
    this.#children.add(child);
    void child.ended.then(() => this.#children.delete(child));
    return child;
  }
}

function isFree({ child, untaken, wasPrompt }: Member): boolean {
  const [oldest] = untaken.values();
  if (child.silentMs > 3 * BEAT_MS) return false;
  return oldest === undefined || (wasPrompt && performance.now() - oldest < PROMPT_MS);
}
