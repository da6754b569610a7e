import { IncompleteError, timerMs } from "@are-sim/core";
import {
  createRedactor,
  type GuestLine,
  type RunContext,
  type RunSettings,
  type Source,
  startRun,
} from "@are-sim/runner";
import type { PlayMove, PlayRequest, PlayState } from "../api.ts";
import type { PersonsNews, Sight } from "./person.ts";

/** A person takes their time. One who has left is found by their silence instead. */
const TIMEOUT_SECONDS = 24 * 3600;

export interface GameOrder extends PlayRequest {
  outputDir: string;
}

export interface GameParts {
  /** Its one case is the scenario to play. */
  source: Source;
  /** The judge and the limits. The time limit is for each move. */
  settings: RunSettings;
  /** Its agent `human` is at the other end of `line`. */
  context: Omit<RunContext, "signal">;
  line: GuestLine;
}

export type Position = Sight & Pick<PlayState, "verdict">;

/** A run of one episode, which stops for each move. It reports its position at each stop, and at its end. */
export interface Game {
  make(move: PlayMove): void;
  /** Settles when all is over. If no verdict was reported, its rejection says why. */
  ended: Promise<void>;
}

export function startGame(
  { seed = 0, outputDir }: GameOrder,
  { source, settings: given, context, line }: GameParts,
  report: (position: Position) => void,
): Game {
  const abort = new AbortController();
  const redact = createRedactor(context.env);
  const { timeoutSeconds } = given.limits;
  let timer: NodeJS.Timeout | undefined;
  const awaitAnswer = (): void => {
    const late = new IncompleteError(`the scenario did not answer within ${timeoutSeconds} s (--timeout)`);
    timer = setTimeout(() => abort.abort(late), timerMs(timeoutSeconds));
  };
  let sight: Sight = { tools: [], now: 0, log: [] };
  const pause = (verdict: Position["verdict"]): void => {
    clearTimeout(timer);
    report(JSON.parse(redact(JSON.stringify({ ...sight, verdict }))));
  };
  line.on("fromGuest", (news) => {
    const { isWaiting, ...seen } = news as PersonsNews;
    sight = seen;
    if (isWaiting) pause(null);
  });
  context.emitter.on("start", awaitAnswer);
  const limits = { ...given.limits, timeoutSeconds: TIMEOUT_SECONDS };
  const settings = { ...given, seed, limits, subjects: [{ agent: "human", model: null }] };
  // Capturing the inputs is held to the limit of a move too.
  const list: Source["list"] = (listing) => source.list({ ...listing, timeoutSeconds });
  return {
    make(move) {
      if (move.move === "abandon") return abort.abort();
      awaitAnswer();
      // After the caller has begun to wait for the answer.
      setImmediate(() => line.emit("toGuest", move));
    },
    ended: startRun({ source: { ...source, list }, settings, outputDir }, { ...context, signal: abort.signal })
      .then(({ results: { episodes } }) => {
        for (const { status, rationale, metrics } of episodes) pause({ status, rationale, metrics });
      })
      .finally(() => clearTimeout(timer)),
  };
}
