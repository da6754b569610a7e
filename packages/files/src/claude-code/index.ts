export { type AgentFile, readAgent } from "./agent.ts";
export { MAX_NAME_LENGTH } from "./agent-problem.ts";
export * from "./config/index.ts";
export { type Frontmatter, type LoadProblem, readFrontmatter } from "./frontmatter.ts";
export { fencesIn, type Import, importsIn, shellLinesIn, withoutCode, withoutComments } from "./markdown.ts";
export { type PluginDeclaration, readMarketplace, readPluginManifest } from "./plugin.ts";
export { parseSettings } from "./settings.ts";
export { isOn, readSkill, SKILL_KEYS, type SkillFile } from "./skill.ts";
export { BUILT_IN_TOOLS, type EffectiveTools, isKnownTool, RETIRED_TOOLS, splitTools, toolName } from "./tools.ts";
export { isMapping } from "./yaml-fields.ts";
<<<<<<< HEAD
export { BUILT_IN_TOOLS, type EffectiveTools, isKnownTool, RETIRED_TOOLS, splitTools, toolName } from "./tools.ts";
=======
>>>>>>> audit-rules
