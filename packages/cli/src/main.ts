import { CommanderError } from "commander";
import { respell } from "./arguments/flags.ts";
import { createProgram } from "./arguments/program.ts";
import { guardConsole, printError } from "./terminal/output.ts";

/** Runs `are` or `are-run`, then ends the process with its exit code. */
export async function main(name: "are" | "are-run"): Promise<never> {
  // A closed pipe, as after `| head`, must not cost the run its results.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  guardConsole();
  try {
    await createProgram(name).parseAsync(process.argv.map(respell));
  } catch (error) {
    process.exitCode = error instanceof CommanderError ? error.exitCode && 2 : await reportFailure(error);
  }
  // A scenario or an agent may have left a timer or a socket open.
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
  process.exit();
}

async function reportFailure(error: unknown): Promise<number> {
  const { messageOf, SetupError } = await import("@are-sim/core");
  printError(messageOf(error));
  return error instanceof SetupError ? 2 : 3;
}
