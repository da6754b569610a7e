import type { JsonObject } from "@are-sim/core";
import { DEFAULTS } from "@are-sim/core/defaults";
import { type Command, Option } from "commander";
import { collect, jsonObject, jsonObjects, positiveNumber, wholeNumber } from "../argument-parsers.ts";

export interface ScenarioFlags {
  scenarioId?: string[];
  scenarioFile?: string[];
  kwargs?: JsonObject;
  seed?: number;
  output_dir?: string;
  judge_model?: string;
  judge_endpoint?: string;
  billing?: "subscription" | "api";
  maxSteps?: number;
  timeout?: number;
}

export interface RunFlags extends ScenarioFlags {
  multi_kwargs?: JsonObject[];
  agent?: string[];
  model?: string[];
  provider?: string;
  endpoint?: string;
  oracle?: boolean;
  repeat?: number;
  maxCost?: number;
  maxUnpricedTokens?: number;
  max_concurrent_scenarios?: number;
  simulated_generation_time_mode?: "fixed" | "measured";
  resume?: string;
  json?: boolean;
  export?: boolean;
  logLevel?: string;
  listScenarios?: boolean;
}

/** ARE's other spellings. commander can declare neither a short flag of two letters nor a third name. */
const ALIASES = new Map([
  ["-mp", "--provider"],
  ["--model_provider", "--provider"],
  ["--scenario_id", "--scenario-id"],
  ["--dump_dir", "--output_dir"],
  ["--scenario_kwargs", "--kwargs"],
  ["--multi_scenario_kwargs", "--multi_kwargs"],
]);

export function respell(argument: string): string {
  return argument.replace(/^-[\w-]+(?==|$)/, (flag) => ALIASES.get(flag) ?? flag);
}

const EXAMPLES = `
Examples:
  are-run -s scenario_claude_agent_manifests
  are-run -s scenario_claude_agent_manifests -m anthropic/claude-sonnet-4-6
  are-run -s scenario_claude_agent_manifests -a claude-code -m sonnet
  are-run --scenario-file scenario.ts -m ollama/qwen3 --repeat 5

Exit codes: 0 pass, 1 fail, 2 wrong usage or set-up, 3 no verdict.`;

export function addScenarioOptions(command: Command): Command {
  return command
    .option("-s, --scenario-id <id>", "a registered scenario", collect)
    .option("--scenario-file <path>", "a .ts or .js file that registers scenarios", collect)
    .option("--kwargs <json>", "the scenario's parameters", jsonObject)
    .option("--seed <n>", "fixes ids and chance in the world (default: 0)", wholeNumber(0))
    .option("--output_dir <path>", "the run folder (default: runs/<time>-<id>)")
    .option("--judge_model <name>", "the model that validators get as their judge")
    .option("--judge_endpoint <url>", "send the judge's requests here")
    .addOption(
      new Option("--billing <kind>", "what Claude Code bills (default: subscription)").choices(["subscription", "api"]),
    )
    .option("--max-steps <n>", `steps an agent may take (default: ${DEFAULTS.maxSteps})`, wholeNumber(1))
    .option(
      "--timeout <seconds>",
      `real time an episode may take (default: ${DEFAULTS.timeoutSeconds})`,
      positiveNumber,
    );
}

export function defineRun(command: Command): void {
  addScenarioOptions(command)
    .description(
      "Run scenarios. With neither -m nor -a, the oracle runs and nothing is spent. -s, --scenario-file, -m and -a repeat.",
    )
    .option("--multi_kwargs <json>", "a list of parameter sets; the scenario runs with each", jsonObjects)
    .option("-m, --model <name>", "provider/model, as in LiteLLM", collect)
    .option("-a, --agent <name>", "default, react, claude-code[:MANIFEST], cmd:COMMAND or oracle", collect)
    .option("--provider <name>", "(also -mp) the provider of -m; local routes by its prefix")
    .option("--endpoint <url>", "send the model's requests here")
    .addOption(new Option("-o, --oracle", "run the scenario's oracle").conflicts(["agent", "model"]))
    .option("--repeat <n>", "samples of each scenario and model (default: 1)", wholeNumber(1, 1_000_000))
    .option("--max-cost <usd>", `what the run may spend (default: ${DEFAULTS.maxCostUsd})`, positiveNumber)
    .option(
      "--max-unpriced-tokens <n>",
      `the cap on models with no known price (default: ${DEFAULTS.maxUnpricedTokens})`,
      wholeNumber(1),
    )
    .option("--max_concurrent_scenarios <n>", `episodes at once (default: ${DEFAULTS.concurrency})`, wholeNumber(1))
    .addOption(
      new Option("--simulated_generation_time_mode <mode>", "a step takes 1 s, or as long as it really did").choices([
        "fixed",
        "measured",
      ]),
    )
    .addOption(
      new Option("--resume <dir>", "finish a run: only episodes with no verdict run").conflicts([
        ...[
          "scenarioId",
          "scenarioFile",
          "kwargs",
          "multi_kwargs",
          "seed",
          "output_dir",
          "judge_model",
          "judge_endpoint",
          "billing",
          "maxSteps",
        ],
        ...["model", "agent", "provider", "endpoint", "oracle", "repeat", "simulated_generation_time_mode"],
      ]),
    )
    .option("--json", "print results.json, and nothing else on stdout")
    .option("--log-level <level>", "WARNING or ERROR hides the progress")
    .addOption(new Option("-e, --export").hideHelp())
    .option("--list-scenarios", "list the scenarios and exit")
    .addHelpText("after", EXAMPLES)
    .action(async (flags: RunFlags) => {
      if (flags.listScenarios) await (await import("../scenarios/list.ts")).listScenarios(flags.scenarioFile);
      else await (await import("./run-command.ts")).runCommand(flags);
    });
}
