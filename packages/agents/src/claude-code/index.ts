import type { Agent } from "@are-sim/core";
import { type ClaudeOptions, findClaude } from "./installation.ts";
import { readManifest } from "./manifest.ts";
import { probeOf } from "./project.ts";

/** How `claudeCodeAgent` starts Claude Code. */
export interface ClaudeCodeOptions extends ClaudeOptions {
  /** An alias such as `sonnet`, or a full id. */
  model?: string;
  /** The path of a subagent manifest, whose prompt and model are used. */
  manifest?: string;
  /** Added to the system prompt. */
  instructions?: string;
}

/**
 * The real Claude Code as an agent, with the scenario's tools as its only ones.
 *
 * @example
 * await runScenario(CountToThree, { agent: claudeCodeAgent({ model: "sonnet" }) });
 */
export function claudeCodeAgent(options: ClaudeCodeOptions = {}): Agent {
  const installation = findClaude(options);
  const fieldsOf = options.manifest === undefined ? undefined : readManifest(options.manifest);
  return async (handle) => {
    const manifest = await fieldsOf?.();
    const model = (options.model ?? manifest?.model)?.replace(/^(anthropic|claude-code)\//, "");
    const launch = { installation, model, systemPrompt: manifest?.systemPrompt };
    const probe = probeOf(handle);
    if (probe) {
      const instructions = [probe.instructions, options.instructions].filter(Boolean).join("\n\n") || undefined;
      return (await import("./probe-agent.ts")).probeClaude(handle, { ...probe, instructions }, launch);
    }
    const { claudeAgent } = await import("./claude-agent.ts");
    await claudeAgent({ ...launch, instructions: options.instructions })(handle);
  };
}
