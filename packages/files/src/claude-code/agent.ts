import { fieldProblem } from "./agent-problem.ts";
import { type Frontmatter, type LoadProblem, readFrontmatter } from "./frontmatter.ts";
import { type EffectiveTools, effectiveTools, splitTools } from "./tools.ts";
import { scalarText } from "./yaml-fields.ts";

/** What a subagent manifest declares. */
export interface AgentFile {
  /** Without it, the file is no agent unless it is a plugin's. */
  frontmatter: Frontmatter | undefined;
  name: string | null;
  description: string | null;
  /** As declared: null when the key is absent. */
  tools: string[] | null;
  effectiveTools: EffectiveTools;
  model: string | null;
  /** Why Claude Code drops the agent. A plugin's agent loads in spite of one, with its frontmatter ignored. */
  problem: LoadProblem | undefined;
}

/** Reads the text of a subagent manifest. With a `problem`, the fields are what the author seems to have meant. */
export function readAgent(text: string, { isPlugin = false }: { isPlugin?: boolean } = {}): AgentFile {
  const frontmatter = readFrontmatter(text);
  const fields = frontmatter?.fields ?? {};
  const tools = fields.tools === undefined ? null : splitTools(fields.tools);
  return {
    frontmatter,
    name: scalarText(fields.name),
    description: scalarText(fields.description),
    tools,
    effectiveTools: effectiveTools(tools, fields),
    model: scalarText(fields.model)?.trim() || null,
    problem: frontmatter?.problem ?? (frontmatter && !isPlugin ? fieldProblem(frontmatter) : undefined),
  };
}
