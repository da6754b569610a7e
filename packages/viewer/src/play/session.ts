import { randomUUID } from "node:crypto";
import { basename, join } from "node:path";
import { messageOf } from "@are-sim/core";
import { newRunPath } from "@are-sim/runner";
import type { PlayMove, PlayRequest, PlayState } from "../api.ts";
import { Refusal } from "../refusal.ts";
import type { Game, GameOrder, Position } from "./game.ts";

export type BeginGame = (order: GameOrder, report: (position: Position) => void) => Game;

/** One scenario being played by hand, as the page sees it. */
export class Session {
  readonly id = randomUUID();
  readonly #runName = basename(newRunPath());
  readonly #scenario: string;
  readonly #game: Game;
  #position: Position = { tools: [], now: 0, log: [], verdict: null };
  /** Set while the world has yet to answer. */
  #wake: (() => void) | undefined;
  #lastMove: Promise<unknown>;

  constructor(begin: BeginGame, order: PlayRequest, folder: string) {
    this.#scenario = order.scenario;
    this.#game = begin({ ...order, outputDir: join(folder, this.#runName) }, (position) => this.#arrive(position));
    this.#lastMove = this.#nextPause();
    this.#game.ended.catch((error) => {
      const verdict = this.#position.verdict ?? { status: "error", rationale: messageOf(error), metrics: {} };
      this.#arrive({ ...this.#position, verdict });
    });
  }

  get state(): PlayState {
    const episode = { run: this.#runName, number: 1 };
    return { id: this.id, scenario: this.#scenario, ...this.#position, isMoving: this.#wake !== undefined, episode };
  }

  /** Rejects if the scenario cannot be set up. */
  async begin(): Promise<PlayState> {
    await Promise.race([this.#game.ended, this.#lastMove]);
    return this.state;
  }

  /** Resolves once the world has answered. Moves that come together are made in turn. */
  async make(move: PlayMove): Promise<PlayState> {
    if (move.move === "abandon") await this.abandon();
    else {
      const made = this.#lastMove.then(() => {
        if (this.#position.verdict) throw new Refusal(409, "the episode has ended");
        this.#game.make(move);
        return this.#nextPause();
      });
      this.#lastMove = made.catch(() => {});
      await made;
    }
    return this.state;
  }

  async abandon(): Promise<void> {
    this.#game.make({ move: "abandon" });
    await this.#game.ended.catch(() => {});
  }

  #nextPause(): Promise<void> {
    return new Promise((resolve) => (this.#wake = resolve));
  }

  #arrive(position: Position): void {
    this.#position = position;
    this.#wake?.();
    this.#wake = undefined;
  }
}
