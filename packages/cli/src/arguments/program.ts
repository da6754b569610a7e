import { DEFAULTS } from "@are-sim/core/defaults";
import { Command } from "commander";
import type { ViewFlags } from "../commands/view.ts";
import { oneLine, printProgress } from "../terminal/output.ts";
import { VERSION } from "../version.ts";
import { BENCHMARK_COMMANDS } from "./benchmark-commands.ts";
import type { CommandSpec } from "./command-spec.ts";
import { EVAL_COMMANDS } from "./eval-commands.ts";
import { CONNECTION, EXPORTS, FLAGS, flag, MOVE_SECONDS, ON_WORKERS } from "./flags.ts";
import { positiveNumber, wholeNumber } from "./parsers.ts";
import { QUEUE_COMMANDS } from "./queue-commands.ts";
import { SUITE_COMMANDS } from "./suite-commands.ts";
import { WORKER } from "./worker-command.ts";

const SCENARIO = ["scenarioId", "scenarioFile", "kwargs", "seed"] as const;
const JUDGE = ["judge_model", "judge_endpoint", "billing"] as const;
const SPENDING = ["timeout", "maxCost", "maxUnpricedTokens", "max_concurrent_scenarios"] as const;
/** Commander quotes an argument that it refuses. */
const URL_LOGIN = /\/\/\S*@/g;
const AUDIT = "-s scenario_claude_agent_manifests";

const RUN: CommandSpec = {
  description:
    "Run scenarios. With neither -m nor -a, the oracle runs and nothing is spent. -s, --scenario-file, -m and -a repeat.\n" +
    "Exit codes: 0 pass, 1 fail, 2 wrong usage or set-up, 3 no verdict.",
  flags: [
    ...SCENARIO,
    "hfUrl",
    "files",
    "noise",
    "a2a_app_prop",
    "multi_kwargs",
    "model",
    "agent",
    "oracle",
    ...CONNECTION,
    ...JUDGE,
    "repeat",
    "simulated_generation_time_mode",
    "maxSteps",
    ...SPENDING,
    "output_dir",
    "passK",
    ...EXPORTS,
    "logLevel",
    "export",
    "resume",
    ...ON_WORKERS,
    "listScenarios",
  ],
  examples: [
    `are-run ${AUDIT}`,
    `are-run ${AUDIT} -m anthropic/claude-sonnet-4-6`,
    `are-run ${AUDIT} -a claude-code -m sonnet`,
    "are-run --scenario-file scenario.ts -m ollama/qwen3 -m openai/gpt-5 --repeat 20",
  ],
  async run(flags) {
    if (flags.listScenarios) await (await import("../commands/list.ts")).listScenarios(flags);
    else await (await import("../commands/run.ts")).run(flags);
  },
};

const COMMANDS: Record<string, CommandSpec> = {
  run: RUN,
  new: {
    description: "Write scenarios/ID.ts, a scenario that runs.",
    argument: "<id>",
    flags: [],
    examples: ["are new book_a_room"],
    run: async (_flags, [id]) => (await import("../commands/new.ts")).scaffold(id as string),
  },
  check: {
    description:
      "Test scenarios' validators: the oracle must pass, and an agent that does nothing must fail. By default all in ./scenarios.",
    argument: "[id...]",
    flags: [...SCENARIO, ...JUDGE, "json"],
    examples: ["are check", "are check --scenario-file scenario.ts"],
    run: async (flags, ids) => (await import("../commands/check.ts")).check(flags, ids),
  },
  compare: {
    description: "Compare the subjects of finished runs, on the tasks that they share.",
    argument: "<dir...>",
    flags: ["passK", ...EXPORTS],
    examples: ["are compare runs/before runs/after"],
    run: async (flags, paths) => (await import("../commands/compare.ts")).compare(flags, paths),
  },
  replay: {
    description: "Run a stored run again from its recorded replies and inputs, and judge it with today's validate().",
    argument: "<dir>",
    flags: [
      "scenarioFile",
      "episode",
      "forkAt",
      "model",
      ...CONNECTION,
      ...JUDGE,
      ...SPENDING,
      "output_dir",
      ...EXPORTS,
      "logLevel",
      "export",
    ],
    examples: ["are replay runs/before", "are replay runs/before --episode 2 --fork-at 3 -m openai/gpt-5"],
    run: async (flags, [path]) => (await import("../commands/replay.ts")).replay(flags, path as string),
  },
  view: {
    description:
      "Show runs in a browser. DIR is a folder of runs (by default ./runs), one run, or a queue's done folder. You can also play a scenario there by hand.",
    argument: "[dir]",
    flags: [
      flag("--port <n>", "the port to listen on (default: any that is free)", wholeNumber(0, 65_535)),
      flag("--export <file.html>", "write one page that opens offline, and exit").conflicts("port"),
      flag("--timeout <seconds>", `real time that a played move may take (default: ${MOVE_SECONDS})`, positiveNumber),
      "scenarioFile",
      ...JUDGE,
      flag(
        "--max-cost <usd>",
        `what a played episode's judge may spend (default: ${DEFAULTS.maxCostUsd})`,
        positiveNumber,
      ),
    ],
    examples: ["are view", "are view runs/before --export before.html"],
    run: async (flags, [dir]) => (await import("../commands/view.ts")).view(flags as ViewFlags, dir),
  },
  mcp: {
    description: "Serve one scenario's world to an MCP client, then judge and store the episode.",
    flags: [...SCENARIO, "http", "host", "port", "token", ...JUDGE, "maxSteps", "timeout", "output_dir"],
    examples: [`are mcp ${AUDIT}`, "are mcp --scenario-file scenario.ts --http --port 8321"],
    run: async (flags) => (await import("../commands/mcp.ts")).serveMcp(flags),
  },
  worker: WORKER,
};

export function createProgram(name: "are" | "are-run"): Command {
  const program = new Command(name)
    .version(VERSION)
    .exitOverride()
    .configureOutput({ outputError: (text) => printProgress(usageError(text)) });
  if (name === "are-run") return define(program, RUN);
  for (const [command, spec] of Object.entries(COMMANDS)) define(program.command(command), spec);
  defineGroup(program.command("suite"), "Regression suites for Claude Code agents.", SUITE_COMMANDS);
  defineGroup(program.command("benchmark"), "Run and judge datasets of ARE's files.", BENCHMARK_COMMANDS);
  const queue = program.command("queue");
  defineGroup(queue, "Run task notes from a folder. NOTES_DIR and QUEUE_DIR say where.", QUEUE_COMMANDS);
  defineGroup(queue.command("eval"), "Score the queue's work, and test its agent, skills and judge.", EVAL_COMMANDS);
  return program
    .description("Tells you, by code, whether an AI agent did its job. are-run is short for are run.")
    .addHelpText("after", examplesText([`are run ${AUDIT}`, "are new my_task", "are run -s my_task", "are view"]));
}

function usageError(text: string): string {
  const line = oneLine(text.trim().replace(URL_LOGIN, "//"));
  return /^error: unknown (command|option) .*'$/.test(line) ? `${line}; --help lists them` : line;
}

function defineGroup(group: Command, description: string, commands: Record<string, CommandSpec>): void {
  const firsts = Object.values(commands).flatMap(({ examples }) => examples.slice(0, 1));
  group.description(description).addHelpText("after", examplesText(firsts));
  for (const [name, spec] of Object.entries(commands)) define(group.command(name), spec);
}

function define(command: Command, { description, argument, flags, examples, run }: CommandSpec): Command {
  if (argument) command.argument(argument);
  else command.allowExcessArguments();
  for (const flag of flags) command.addOption(typeof flag === "string" ? FLAGS[flag] : flag);
  return command
    .description(description)
    .summary(description.replace(/[.:]\s.*/s, "."))
    .addHelpText("after", examplesText(examples))
    .action(() => {
      if (!argument) refuseStrayWord(command);
      return run(command.opts(), command.args);
    });
}

/** Commander would only count the arguments, and name neither the word nor its place. */
function refuseStrayWord(command: Command): void {
  const [word] = command.args;
  if (word === undefined) return;
  const takesScenario = command.options.includes(FLAGS.scenarioId);
  const advice = takesScenario ? "a scenario goes after -s, and a file after --scenario-file" : "see --help";
  command.error(`error: '${word}' belongs to no flag; ${advice}`);
}

function examplesText(examples: readonly string[]): string {
  return ["\nExamples:", ...examples].join("\n  ");
}
