import { randomUUID } from "node:crypto";
import { basename, join } from "node:path";
import { IncompleteError, timerMs } from "@are-sim/core";
import { type LoadedScenario, newRunPath, type RunContext, type RunSettings, startRun } from "@are-sim/runner";
import type { PlayMove, PlayRequest, PlayState } from "../api.ts";
import { Refusal } from "../refusal.ts";
import { Player } from "./player.ts";

/** A person takes their time. One who has left is found by their silence instead. */
const TIMEOUT_SECONDS = 24 * 3600;

export interface SessionParts extends Omit<RunContext, "signal"> {
  loaded: LoadedScenario;
  request: PlayRequest;
  /** The judge and the limits. The time limit is for each move. */
  settings: RunSettings;
  folder: string;
}

/** One scenario being played by hand: a run of one episode, which stops for each move. */
export class Session {
  readonly id = randomUUID();
  readonly #runName = basename(newRunPath());
  readonly #scenario: string;
  readonly #moveSeconds: number;
  readonly #abort = new AbortController();
  readonly #player = new Player(() => this.#wake());
  readonly #ended: Promise<void>;
  #wake = (): void => {};
  #lastMove: Promise<unknown>;
  #verdict: PlayState["verdict"] = null;

  constructor({ loaded, request: { params = {}, seed = 0 }, settings, folder, ...context }: SessionParts) {
    this.#scenario = loaded.source.id;
    this.#moveSeconds = settings.limits.timeoutSeconds;
    const run = {
      scenarios: [loaded],
      paramSets: [params],
      settings: {
        ...{ ...settings, seed },
        subjects: [{ agent: "human", model: null }],
        limits: { ...settings.limits, timeoutSeconds: TIMEOUT_SECONDS },
      },
      outputDir: join(folder, this.#runName),
      subject: { agent: this.#player.agent, subject: "a person", useStrategy: false },
    };
    this.#ended = startRun(run, { ...context, signal: this.#abort.signal }).then(({ results: { episodes } }) => {
      for (const { status, rationale, metrics } of episodes) this.#verdict = { status, rationale, metrics };
    });
    this.#lastMove = this.#nextPause();
  }

  get state(): PlayState {
    const { tools, now, log } = this.#player;
    const episode = { run: this.#runName, number: 1 };
    return { id: this.id, scenario: this.#scenario, tools, now, log, episode, verdict: this.#verdict };
  }

  /** Rejects if the scenario cannot be set up. */
  async begin(): Promise<PlayState> {
    await this.#lastMove;
    return this.state;
  }

  /** Resolves once the world has answered. Moves that come together are made in turn. */
  async make(move: PlayMove): Promise<PlayState> {
    if (move.move === "abandon") await this.abandon();
    else {
      const made = this.#lastMove.then(() => {
        if (this.#verdict) throw new Refusal(409, "the episode has ended");
        // A tool that never yields is ended with all the promises that are due, so this request's must not be.
        setImmediate(() => this.#player.moves.put(move));
        return this.#nextPause();
      });
      this.#lastMove = made.catch(() => {});
      await made;
    }
    return this.state;
  }

  async abandon(): Promise<void> {
    this.#abort.abort();
    await this.#ended.catch(() => {});
  }

  #nextPause(): Promise<void> {
    const giveUp = (): void =>
      this.#abort.abort(new IncompleteError(`the scenario did not answer within ${this.#moveSeconds} s (--timeout)`));
    const timer = setTimeout(giveUp, timerMs(this.#moveSeconds));
    const woken = new Promise<void>((resolve) => (this.#wake = resolve));
    return Promise.race([this.#ended, woken]).finally(() => clearTimeout(timer));
  }
}
