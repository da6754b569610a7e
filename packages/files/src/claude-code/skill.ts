import { type Frontmatter, readFrontmatter } from "./frontmatter.ts";
import { splitTools } from "./tools.ts";
import { type Fields, scalarText } from "./yaml-fields.ts";

/** The keys that Claude Code reads in a skill or a command. */
export const SKILL_KEYS: readonly string[] =
  `name description when_to_use argument-hint arguments disable-model-invocation user-invocable allowed-tools
  disallowed-tools model effort context agent background hooks paths shell`.split(/\s+/);

/** What a SKILL.md or a command declares. Its name is its folder's or its file's. */
export interface SkillFile {
  /** A skill loads in spite of a `problem` here, with every key ignored. */
  frontmatter: Frontmatter | undefined;
  /** The keys that Claude Code takes: none, if the frontmatter has a problem. */
  fields: Fields;
  /** The end of the text, from where the prompt starts. */
  body: string;
  /** The one that Claude Code takes from the frontmatter. */
  description: string | null;
  whenToUse: string | null;
  /** These run without asking. They restrict nothing. */
  allowedTools: string[];
  disallowedTools: string[];
  disablesModelInvocation: boolean;
  isUserInvocable: boolean;
  /** Whether `paths` holds it back until Claude reads a matching file. */
  waitsForPaths: boolean;
}

/** Reads the text of a SKILL.md or of a command. */
export function readSkill(text: string): SkillFile {
  const frontmatter = readFrontmatter(text);
  const fields = frontmatter && !frontmatter.problem ? frontmatter.fields : {};
  const isUnclosed = frontmatter?.problem && !text.includes("---", 3);
  return {
    frontmatter,
    fields,
    body: isUnclosed ? text : text.slice(frontmatter?.end),
    description: scalarText(fields.description),
    whenToUse: scalarText(fields.when_to_use),
    allowedTools: splitTools(fields["allowed-tools"]),
    disallowedTools: splitTools(fields["disallowed-tools"] ?? fields.disallowedTools),
    disablesModelInvocation: isOn(fields["disable-model-invocation"]),
    isUserInvocable: fields["user-invocable"] === undefined || isOn(fields["user-invocable"]),
    waitsForPaths: [fields.paths].flat().some((glob) => typeof glob === "string" && !/^(?:\*\*)?$/.test(glob.trim())),
  };
}

/** Whether Claude Code takes the value of a skill's key as true. */
export function isOn(value: unknown): boolean {
  return /^(?:true|yes|on|1)$/i.test(scalarText(value)?.trim() ?? "");
}
