import { type Frontmatter, readFrontmatter } from "./frontmatter.ts";
import { scalarText } from "./yaml-fields.ts";

/** What a SKILL.md declares. Its name is its folder's. */
export interface SkillFile {
  /** A skill loads in spite of a `problem` here, with every key ignored. */
  frontmatter: Frontmatter | undefined;
  /** The one that Claude Code takes from the frontmatter. */
  description: string | null;
}

/** Reads the text of a SKILL.md. */
export function readSkill(text: string): SkillFile {
  const frontmatter = readFrontmatter(text);
  return { frontmatter, description: frontmatter?.problem ? null : scalarText(frontmatter?.fields.description) };
}
