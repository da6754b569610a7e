import { setMaxListeners } from "node:events";
import { messageOf } from "@are-sim/core";
import { printError, printProgress } from "./output.ts";

/** Aborts on Ctrl-C, so that the run can store what it has. A second one ends the process at once, unless `instead` takes it. */
export function interruptSignal(instead?: () => boolean): AbortSignal {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(name, () => {
      if (instead?.()) return;
      if (controller.signal.aborted) process.exit(3);
      printProgress("Stopping. What has happened so far is kept.");
      controller.abort();
    });
  }
  // Node would exit 1, which means that an agent was judged and failed.
  process.on("uncaughtException", (error) => {
    printError(`code outside any episode threw: ${messageOf(error)}`);
    process.exitCode = 3;
    controller.abort();
  });
  return controller.signal;
}
