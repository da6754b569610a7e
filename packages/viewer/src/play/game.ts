import { IncompleteError, timerMs } from "@are-sim/core";
import { type LoadedScenario, type RunContext, type RunSettings, startRun } from "@are-sim/runner";
import type { PlayMove, PlayRequest, PlayState } from "../api.ts";
import { Player } from "./player.ts";

/** A person takes their time. One who has left is found by their silence instead. */
const TIMEOUT_SECONDS = 24 * 3600;

export interface GameOrder extends PlayRequest {
  outputDir: string;
}

export interface GameParts extends Omit<RunContext, "signal"> {
  loaded: LoadedScenario;
  /** The judge and the limits. The time limit is for each move. */
  settings: RunSettings;
}

export type Position = Pick<PlayState, "tools" | "now" | "log" | "verdict">;

/** A run of one episode, which stops for each move. It reports its position at each stop, and at its end. */
export interface Game {
  make(move: PlayMove): void;
  /** Settles when all is over. If no verdict was reported, its rejection says why. */
  ended: Promise<void>;
}

export function startGame(
  { params = {}, seed = 0, outputDir }: GameOrder,
  { loaded, settings, ...context }: GameParts,
  report: (position: Position) => void,
): Game {
  const abort = new AbortController();
  const { timeoutSeconds } = settings.limits;
  const giveUp = (): void =>
    abort.abort(new IncompleteError(`the scenario did not answer within ${timeoutSeconds} s (--timeout)`));
  let timer = setTimeout(giveUp, timerMs(timeoutSeconds));
  const pause = (verdict: Position["verdict"]): void => {
    clearTimeout(timer);
    report({ tools: player.tools, now: player.now, log: player.log, verdict });
  };
  const player = new Player(() => pause(null));
  const run = {
    scenarios: [loaded],
    paramSets: [params],
    settings: {
      ...{ ...settings, seed },
      subjects: [{ agent: "human", model: null }],
      limits: { ...settings.limits, timeoutSeconds: TIMEOUT_SECONDS },
    },
    outputDir,
    subject: { agent: player.agent, subject: "a person", useStrategy: false },
  };
  return {
    make(move) {
      if (move.move === "abandon") return abort.abort();
      timer = setTimeout(giveUp, timerMs(timeoutSeconds));
      // A tool that never yields is ended with all on its stack and all promises that are due, so not the caller's.
      setImmediate(() => player.moves.put(move));
    },
    ended: startRun(run, { ...context, signal: abort.signal })
      .then(({ results: { episodes } }) => {
        for (const { status, rationale, metrics } of episodes) pause({ status, rationale, metrics });
      })
      .finally(() => clearTimeout(timer)),
  };
}
