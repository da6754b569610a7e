import type { Frontmatter } from "../frontmatter.ts";
import { type Fields, isMapping } from "../yaml-fields.ts";
import { locateUnder } from "./frontmatter-places.ts";
import { type Hook, readHooks, strayGuards } from "./hooks.ts";
import { type ConfigProblem, type Flaw, type Locate, placeFlaws } from "./problem.ts";
import { type InlineServers, readInlineServers } from "./servers.ts";

/** The hooks in the frontmatter of an agent, a skill or a command. */
export interface FrontmatterHooks {
  /** None, if a problem has `dropsFile`. */
  hooks: Hook[];
  problems: ConfigProblem[];
  locate: Locate;
}

export interface FrontmatterServers extends Omit<InlineServers, "flaws"> {
  problems: ConfigProblem[];
  locate: Locate;
}

/** Why hooks make Claude Code drop an agent that is no plugin's, if they do. `at[0]` is the key to blame. */
export function fatalHookFlaw(fields: Fields): Flaw | undefined {
  const { flaws } = readHooks(fields.hooks || undefined);
  const [stray] = strayGuards(fields, ["metadata", "mcpServers", "lspServers"]);
  return stray ?? flaws.find(({ dropsFile }) => dropsFile || !isMapping(fields.hooks));
}

export function readFrontmatterHooks(text: string, frontmatter: Frontmatter): FrontmatterHooks {
  const locate = locateUnder(text, frontmatter, "hooks");
  const { hooks, flaws } = readHooks(frontmatter.fields.hooks || undefined);
  return { hooks, problems: placeFlaws(flaws, text, locate), locate };
}

/** Reads an agent's `mcpServers`. */
export function readFrontmatterServers(text: string, frontmatter: Frontmatter): FrontmatterServers {
  const locate = locateUnder(text, frontmatter, "mcpServers");
  const { flaws, ...found } = readInlineServers(frontmatter.fields.mcpServers);
  return { ...found, problems: placeFlaws(flaws, text, locate), locate };
}
