import type { ScenarioClass } from "are-sim";

export interface BuiltInScenario {
  description: string;
  load(): Promise<ScenarioClass>;
}

/** By id. Listing them loads none, which keeps start-up short. */
export const BUILT_IN_SCENARIOS: ReadonlyMap<string, BuiltInScenario> = new Map([
  [
    "scenario_claude_agent_manifests",
    {
      description: "Audit the Claude Code agents in CLAUDE_AGENTS_DIR, and check that the report covers them.",
      load: async () => (await import("./claude-agent-manifests/scenario.ts")).ClaudeAgentManifests,
    },
  ],
]);
