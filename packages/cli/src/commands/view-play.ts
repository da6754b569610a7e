import { createJudge, endLoopsAfter, type RunSettings } from "@are-sim/runner";
import { forkGame, type PlayHost, serveGame } from "@are-sim/viewer";
import { type Described, describeScenarios } from "../scenarios/describe.ts";
import { interruptSignal } from "../terminal/interrupt.ts";
import { printWarning } from "../terminal/output.ts";

export async function playHostOf(files: readonly string[], settings: RunSettings): Promise<PlayHost> {
  // What was named is checked at once. The project's own scenarios are not loaded until someone wants to play.
  createJudge(settings, process.env);
  let describing: Promise<Map<string, Described>> | undefined;
  let described = new Map<string, Described>();
  const list: PlayHost["list"] = async () => {
    describing ??= describeScenarios(files);
    described = await describing;
    return Array.from(described, ([id, { description }]) => ({ id, description }));
  };
  if (files.length > 0) await list();
  return { list, begin: (order, report) => forkGame({ ...order, file: described.get(order.scenario)?.file }, report) };
}

/** What `are view` does in the process that it has started for one game. */
export function playOneGame(settings: RunSettings): Promise<void> {
  // Ctrl-C comes twice, from the terminal and from the viewer, and the second must not cost the episode its record.
  const interrupt = new AbortController();
  const failed = interruptSignal(() => interrupt.abort());
  failed.addEventListener("abort", () => interrupt.abort());
  return serveGame(async ({ scenario: id, file }) => {
    const { loadSource } = await import("../scenarios/select.ts");
    const loaded = await loadSource({ id, file });
    // Only now, since the limit is for a move, and loading has its own.
    endLoopsAfter(settings.limits.timeoutSeconds);
    return { loaded, settings, env: process.env, observer: { onWarning: printWarning } };
  }, interrupt.signal);
}
