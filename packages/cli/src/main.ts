import { Command, CommanderError } from "commander";
import { defineMcp } from "./mcp/options.ts";
import { defineRun, respell } from "./run/options.ts";
import { printError } from "./terminal/output.ts";
import { VERSION } from "./version.ts";

/** Runs `are` or `are-run`, then ends the process with its exit code. */
export async function main(name: "are" | "are-run"): Promise<never> {
  // A closed pipe, as after `| head`, must not cost the run its results.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
  const program = new Command(name)
    .version(VERSION)
    .exitOverride()
    .configureOutput({
      outputError: (text, write) => write(`${text.trim().replaceAll("\n", " ")}\n`),
    });
  if (name === "are-run") defineRun(program);
  else {
    program.description("Tells you, by code, whether an AI agent did its job.");
    defineRun(program.command("run"));
    defineMcp(program.command("mcp"));
  }

  try {
    await program.parseAsync(process.argv.map(respell));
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
