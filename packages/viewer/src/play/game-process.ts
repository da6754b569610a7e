import { fork } from "node:child_process";
import { once } from "node:events";
import { AreError, messageOf, SetupError } from "@are-sim/core";
import { createRedactor } from "@are-sim/runner";
import type { PlayMove } from "../api.ts";
import { type Game, type GameOrder, type GameParts, type Position, startGame } from "./game.ts";

const MARK = "ARE_VIEW_GAME";
/** A call that blocks, such as `execSync`, hears no signal but the last. */
const ABANDON_MS = 15_000;

/** With the scenario's file, unless it is built in. */
type ForkOrder = GameOrder & { file?: string };
type Message = { position: Position } | { error: string; isSetUp: boolean };

/** Runs this same command again for one game, so that no scenario's code can hold up the viewer. */
export function forkGame(order: ForkOrder, report: (position: Position) => void): Game {
  const [, script = "", ...args] = process.argv;
  const child = fork(script, args, {
    env: { ...process.env, [MARK]: "1" },
    stdio: ["ignore", "inherit", "inherit", "ipc"],
  });
  // If it cannot be sent, the process has ended, and `ended` says so.
  const send = (message: ForkOrder | PlayMove): void => void child.send(message, () => {});
  let failure: Error | undefined;
  child.on("message", (sent) => {
    // A scenario's libraries may talk on this channel too, as to a process manager.
    const text = Object(sent)[MARK];
    if (typeof text !== "string") return;
    const message: Message = JSON.parse(text);
    if ("position" in message) report(message.position);
    else failure = new (message.isSetUp ? SetupError : AreError)(message.error);
  });
  send(order);
  return {
    make(move) {
      if (move.move !== "abandon") return send(move);
      // Unlike a message, this also reaches code that never yields.
      child.kill("SIGINT");
      setTimeout(() => child.kill("SIGKILL"), ABANDON_MS).unref();
    },
    ended: once(child, "close").then(([code, signal]) => {
      throw failure ?? new AreError(`the scenario's process ended (${signal ?? `exit code ${code}`})`);
    }),
  };
}

export const isForkedGame = (): boolean => process.env[MARK] !== undefined && process.send !== undefined;

/** The other end of `forkGame`. It abandons the game when `signal` aborts, or when the viewer is gone. */
export async function serveGame(
  partsFor: (order: ForkOrder) => Promise<GameParts>,
  signal: AbortSignal,
): Promise<void> {
  const redact = createRedactor(process.env);
  let sent: Promise<unknown> | undefined;
  const send = (message: Message): void => {
    const marked = { [MARK]: redact(JSON.stringify(message)) };
    sent = new Promise((done) => process.send?.(marked, undefined, undefined, done));
  };
  const [order] = await once(process, "message");
  try {
    const game = startGame(order, await partsFor(order), (position) => send({ position }));
    const abandon = (): void => game.make({ move: "abandon" });
    process.on("message", game.make).on("disconnect", abandon);
    signal.addEventListener("abort", abandon);
    if (signal.aborted || !process.connected) abandon();
    await game.ended;
  } catch (error) {
    send({ error: messageOf(error), isSetUp: error instanceof SetupError });
  }
  await sent;
}
