import type { ChildProcess } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import type { Worker } from "node:worker_threads";
import { type ChildNews, UNNAMED_CHILDREN } from "./protocol.ts";

/** Tells the watchdog which children it must spare. Node announces all but those that a blocking call waits for. */
export function nameChildren(watchdog: Worker, shared: Int32Array): void {
  const tell = (news: ChildNews): void => watchdog.postMessage(news);
  subscribe("child_process", (message) => {
    const child = (message as { process: ChildProcess }).process;
    // It is announced before it has a pid.
    Atomics.add(shared, UNNAMED_CHILDREN, 1);
    process.nextTick(() => {
      const { pid } = child;
      Atomics.sub(shared, UNNAMED_CHILDREN, 1);
      if (pid === undefined) return;
      tell({ pid, isAlive: true });
      child.once("exit", () => tell({ pid, isAlive: false }));
    });
  });
}
