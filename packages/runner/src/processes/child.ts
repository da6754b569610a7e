import { closeSync } from "node:fs";
import type { Socket } from "node:net";
import { gateFor } from "@are-sim/agents";
import { describeExit } from "@are-sim/agents/process";
import type { ProcessGroup } from "@are-sim/agents/process-group";
import { IncompleteError, interruptionOf } from "@are-sim/core";
import type { GuestLine } from "../guest-line.ts";
import { Channel, type Handler } from "./channel.ts";
import { type LaunchOptions, launch } from "./launch.ts";
import { BEAT_MS, type ChildReport, FROM_PARENT, type Marker, readMarker, TO_PARENT } from "./protocol.ts";
import { adoptVariables } from "./variables.ts";

const WARN_AFTER_MS = 10_000;
/** How long a child may be silent once its work is no longer wanted, and the least that it ever may. */
const GRACE_MS = 1000;
/** Loading a user's modules may take longer than their episodes are given. */
export const LOAD_SECONDS = 300;

export interface ChildOptions extends LaunchOptions {
  warn(message: string): void;
  /** To a guest agent, if one plays there. */
  line?: GuestLine;
}

export interface Assignment {
  task: string;
  /** Made only when it is known which child will get it. */
  argsFor(child: object): unknown;
  signal: AbortSignal;
  /** How long its code may go without yielding. */
  limitSeconds: number;
  isEpisode?: boolean;
  /** They get its reports, by name. */
  handlers?: Readonly<Record<string, Handler>>;
}

/** A piece of work was lost with its process. A `suspect` may have been the cause, and a `bystander` was not. */
export class ProcessLost extends IncompleteError {
  constructor(
    message: string,
    readonly part: "cause" | "suspect" | "bystander",
    readonly hasHung: boolean,
  ) {
    super(message);
  }
}

/** One supervised process. It is killed, with all that it started, when it has not yielded within its work's limit. */
export class Child {
  /** For how long it has had work and given no sign of life. */
  silentMs = 0;
  isAlive = true;
  readonly ended: Promise<void>;
  readonly #options: ChildOptions;
  readonly #group: ProcessGroup;
  readonly #channel: Channel;
  readonly #marker: number;
  readonly #work = new Map<number, { work: Assignment; lose(error: ProcessLost): void }>();
  /** By the child's own numbers: what ends each request's turn at its provider's gate. */
  readonly #turns = new Map<number, (delayMs?: number) => void>();
  #lastKey = 0;
  #episodes = 0;
  #hasStarted = false;
  #lastWords: string | undefined;
  #hang: Marker | undefined;

  constructor(options: ChildOptions) {
    const { line } = options;
    const { group, marker, closed } = launch(options);
    this.#options = options;
    this.#group = group;
    this.#marker = marker;
    const { child } = group;
    const pipeAt = (index: number): Socket => (child.stdio[index] as Socket).on("error", () => {});
    const [input, output] = [pipeAt(TO_PARENT), pipeAt(FROM_PARENT)];
    this.#channel = new Channel(input, (lines) => output.write(lines), {
      beat: () => {
        this.silentMs = 0;
        this.#hasStarted = true;
      },
      report: ({ key, name, args }: ChildReport, signal) =>
        this.#work.get(key)?.work.handlers?.[name]?.(args as never, signal),
      warn: (message: string) => options.warn(message),
      variables: adoptVariables,
      lastWords: (message: string) => (this.#lastWords = message),
      guest: (message: unknown) => line?.emit("fromGuest", message),
      enter: ({ turn, address }: { turn: number; address: string }, signal) => this.#enter(turn, address, signal),
      leave: ({ turn, delayMs }: { turn: number; delayMs?: number }) => this.#turns.get(turn)?.(delayMs),
    });
    const tellGuest = (message: unknown): void => this.#channel.tell("guest", message);
    line?.on("toGuest", tellGuest);
    // Silence is counted in ticks, since the clock goes on while this process is suspended.
    const watch = setInterval(() => this.#watch(), BEAT_MS).unref();
    this.ended = closed
      .then(
        ([code, signal]) => describeExit({ code, signal, stderr: "" }),
        (error: Error) => `could not start: ${error.message}`,
      )
      .then((how) => {
        clearInterval(watch);
        line?.off("toGuest", tellGuest).emit("lost");
        this.#loseAll(this.#lastWords ?? `the process that ran it ${how}`);
      });
  }

  get load(): number {
    return this.#work.size;
  }

  run<Result>(work: Assignment): Promise<Result> {
    const key = ++this.#lastKey;
    if (work.isEpisode) this.#episodes++;
    return new Promise<Result>((resolve, lose) => {
      this.#work.set(key, { work, lose });
      this.#channel
        .ask<Result>("order", { key, task: work.task, args: work.argsFor(this) }, work.signal)
        .then(resolve, lose);
    }).finally(() => this.#work.delete(key));
  }

  async stop(): Promise<void> {
    this.isAlive = false;
    this.#channel.tell("stop");
    const timer = setTimeout(() => this.#group.signal("SIGKILL"), GRACE_MS);
    await this.ended.finally(() => clearTimeout(timer));
  }

  /** Every child's requests pass this process's gates, so that a 429 to one holds back all. */
  #enter(turn: number, address: string, signal: AbortSignal): Promise<void> {
    return new Promise((admit, refuse) => {
      const hold = (throttle: (delayMs: number) => void): Promise<void> =>
        new Promise((leave) => {
          if (signal.aborted) return leave();
          this.#turns.set(turn, (delayMs) => {
            if (delayMs !== undefined) throttle(delayMs);
            this.#turns.delete(turn);
            leave();
          });
          admit();
        });
      gateFor(address).pass(signal, hold).then(refuse, refuse);
    });
  }

  #watch(): void {
    this.silentMs = this.#work.size === 0 ? 0 : this.silentMs + BEAT_MS;
    if (this.silentMs < GRACE_MS || this.#hang) return;
    const marker = readMarker(this.#marker);
    const all = Array.from(this.#work.values(), ({ work }) => work);
    const running = this.#work.get(marker.key)?.work;
    const isLoading = running ? !marker.phase : !this.#hasStarted;
    const limitOf = ({ signal, limitSeconds, isEpisode }: Assignment): number =>
      signal.aborted ? 0 : Math.max(limitSeconds, isLoading && (isEpisode || !running) ? LOAD_SECONDS : 0);
    if (this.silentMs === WARN_AFTER_MS)
      this.#options.warn(
        `${codeAt(marker)} has not yielded for ${WARN_AFTER_MS / 1000} s; its time limit or Ctrl-C will end it`,
      );
    if (this.silentMs < 1000 * Math.max(...(running ? [running] : all).map(limitOf))) return;
    this.#hang = marker;
    this.isAlive = false;
    this.#group.signal("SIGKILL");
  }

  #loseAll(how: string): void {
    const hang = this.#hang;
    this.isAlive = false;
    closeSync(this.#marker);
    this.#channel.close();
    for (const leave of this.#turns.values()) leave();
    const hasCulprit = hang !== undefined && this.#work.has(hang.key);
    for (const [key, { work, lose }] of this.#work) {
      const isCause = hasCulprit ? key === hang.key : !work.isEpisode || this.#episodes === 1;
      const part = isCause ? "cause" : hasCulprit ? "bystander" : "suspect";
      lose(new ProcessLost(hang ? hangText(work, hang, isCause) : how, part, hang !== undefined));
    }
  }
}

function hangText({ signal, limitSeconds }: Assignment, marker: Marker, isCause: boolean): string {
  const what = `${codeAt(marker)} never yielded`;
  if (!isCause) return what;
  if (signal.aborted) return `${interruptionOf(signal).message}: ${what}`;
  return `the time limit of ${limitSeconds} s ran out${marker.phase ? ` while ${marker.phase}` : ""}: ${what}`;
}

const CODE_BY_PHASE: Readonly<Record<string, string>> = {
  preparing: "the scenario's set-up",
  running: "the agent's or the scenario's code",
  judging: "the validator",
  "cleaning up": "dispose()",
};

function codeAt({ phase = "", tool }: Marker): string {
  return tool ? `the tool ${tool}` : (CODE_BY_PHASE[phase] ?? "a module's code");
}
