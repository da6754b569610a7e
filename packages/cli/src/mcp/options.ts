import { type Command, Option } from "commander";
import { wholeNumber } from "../argument-parsers.ts";
import { addScenarioOptions, type ScenarioFlags } from "../run/options.ts";

export interface McpFlags extends ScenarioFlags {
  http?: boolean;
  host?: string;
  port?: number;
  token: boolean;
}

const EXAMPLES = `
Examples:
  claude mcp add world -- are mcp -s scenario_claude_agent_manifests
  are mcp --scenario-file scenario.ts --http --port 8321`;

export function defineMcp(command: Command): void {
  const overHttp = (option: Option): Option => option.implies({ http: true });
  addScenarioOptions(command)
    .description("Serve one scenario's world to an MCP client, then judge and store the episode.")
    .option("--http", "serve streamable HTTP instead of stdio")
    .addOption(overHttp(new Option("--host <address>", "where to listen (default: 127.0.0.1)")))
    .addOption(overHttp(new Option("--port <n>", "(default: any that is free)").argParser(wholeNumber(0, 65_535))))
    .addOption(overHttp(new Option("--no-token", "ask for no token; otherwise it is ARE_MCP_TOKEN, or a random one")))
    .addHelpText("after", EXAMPLES)
    .action(async (flags: McpFlags) => (await import("./mcp-command.ts")).mcpCommand(flags));
}
