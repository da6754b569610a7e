export { type AgentFile, readAgent } from "./agent.ts";
export { MAX_NAME_LENGTH } from "./agent-problem.ts";
export * from "./config/index.ts";
export { type Frontmatter, type LoadProblem, readFrontmatter } from "./frontmatter.ts";
export { parseSettings } from "./settings.ts";
export { readSkill, type SkillFile } from "./skill.ts";
export { BUILT_IN_TOOLS, type EffectiveTools, isKnownTool, RETIRED_TOOLS, splitTools, toolName } from "./tools.ts";
