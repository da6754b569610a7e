import { setMaxListeners } from "node:events";
import { writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { setImmediate as nextTurn } from "node:timers/promises";
import { type Env, type Gate, replaceGates } from "@are-sim/agents";
import type { AreError } from "@are-sim/core";
import type { GuestLine } from "../guest-line.ts";
import type { Host } from "../host.ts";
import { Channel } from "./channel.ts";
import { episodeTasks } from "./episode-tasks.ts";
import { BEAT_MS, FROM_PARENT, type SentAssignment, TO_PARENT } from "./protocol.ts";
import { watchScenarioCode } from "./scenario-watch.ts";
import { containStrays, type Owner, runAs, runUnmarked } from "./strays.ts";
import type { ChildTask, ChildTaskContext } from "./task.ts";
import { adoptVariables, watchVariables } from "./variables.ts";

export interface ChildParts {
  hostFor(env: Env): Host;
  /** What else the parent may order, by name. */
  tasks: Readonly<Record<string, ChildTask>>;
  line: GuestLine;
}

/** Makes this process a child of a `ProcessPool`. */
export function serveParent({ hostFor, tasks, line }: ChildParts): void {
  const exit = process.exit.bind(process, 0);
  const leave = (): void => void process.stdout.write("", () => process.stderr.write("", exit));
  const newVariables = watchVariables();
  const shareVariables = (): void => {
    const variables = newVariables();
    adoptVariables(variables);
    channel.tell("variables", variables);
  };
  const ofEpisodes = episodeTasks(hostFor, shareVariables);
  const taskOf = (name: string): ChildTask =>
    ofEpisodes[name] ?? ((...args) => Promise.resolve(tasks[name]?.(...args)).finally(shareVariables));
  const input = runUnmarked(() => new Socket({ fd: FROM_PARENT, writable: false }));
  input.on("error", leave).on("end", leave);
  const write = (lines: string): void => {
    try {
      // It blocks, so what was sent has arrived even if the next line of a user's code never returns.
      writeFileSync(TO_PARENT, lines);
    } catch {
      exit();
    }
  };
  const channel: Channel = new Channel(
    input,
    write,
    {
      order: (order: SentAssignment, signal) => carryOut(order, taskOf(order.task), channel, signal),
      guest: (message: unknown) => runAs(undefined, () => line.emit("toGuest", message)),
      stop: leave,
    },
    { later: (job) => runUnmarked(() => setImmediate(job)) },
  );
  // The parent decides what a signal means, also for one that is sent to every process of a service.
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => {});
  containStrays((message) => channel.tell("lastWords", message));
  watchScenarioCode();
  replaceGates((address) => parentsGate(channel, address));
  channel.tell("beat");
  setInterval(() => channel.tell("beat"), BEAT_MS);
  line.on("fromGuest", (message) => channel.tell("guest", message));
}

async function carryOut(
  { key, args }: SentAssignment,
  task: ChildTask,
  channel: Channel,
  given: AbortSignal,
): Promise<unknown> {
  const abort = new AbortController();
  setMaxListeners(0, abort.signal);
  given.addEventListener("abort", () => runAs(owner, () => abort.abort(given.reason)));
  let stray: AreError | undefined;
  let isOver = false;
  const owner: Owner = {
    key,
    onStray(error) {
      if (isOver) channel.tell("warn", `after ${context.title} had ended, ${error.message}`);
      stray ??= error;
      abort.abort(error);
    },
  };
  const context: ChildTaskContext = {
    title: "a module's loading",
    marker: owner,
    signal: abort.signal,
    warn: (message) => context.tell("warn", message),
    tell: (name, args) => channel.tell("report", { key, name, args }),
    tellSoon: (name, args) => channel.tellSoon("report", { key, name, args }),
    ask: (name, args) => channel.ask("report", { key, name, args }),
    async settle() {
      // A promise is known to be unhandled only once the event loop has turned.
      await nextTurn();
      isOver = true;
      return stray;
    },
  };
  const result = await runAs(owner, async () => task(args as never, context)).catch(async (error) => {
    await context.settle();
    throw error;
  });
  const fault = isOver ? undefined : await context.settle();
  if (fault) throw fault;
  return result;
}

let lastTurn = 0;

function parentsGate(channel: Channel, address: string): Gate {
  return {
    async pass(signal, request) {
      const turn = ++lastTurn;
      let delayMs: number | undefined;
      try {
        await channel.ask("enter", { turn, address }, signal).finally(() => signal.throwIfAborted());
        const send = (): ReturnType<typeof request> =>
          request((wanted) => {
            delayMs = wanted;
          });
        // Only a model of the user's own has no address, and runs code that needs watching.
        return await (URL.canParse(address) ? runUnmarked(send) : send());
      } finally {
        channel[delayMs === undefined ? "tellSoon" : "tell"]("leave", { turn, delayMs });
      }
    },
  };
}
