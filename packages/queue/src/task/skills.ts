import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { App, messageOf, SetupError, tool } from "@are-sim/core";
import { parseDocument } from "yaml";
import * as z from "zod";
import { decodeText, type TaskType } from "./note.ts";

export interface Skill {
  name: string;
  description: string;
  /** Its SKILL.md and the other text beside it, by path from its folder. */
  files: Map<string, string>;
}

const MAIN_FILE = "SKILL.md";
const TEXT_FILE = /\.(md|txt|py|sh|json|ya?ml|csv)$/i;
const MAX_FILE_BYTES = 2 ** 18;

/** The skills in the bundles `common` and `type`. Nothing else of a bundle is loaded, since hooks would run on the host. */
export function readSkills(pluginsDir: string, type: TaskType): Skill[] {
  const paths = ["common", type].flatMap((bundle) => {
    const folder = join(pluginsDir, bundle, "skills");
    const names = existsSync(folder) ? readdirSync(folder).sort() : [];
    return names.map((name) => join(folder, name, MAIN_FILE)).filter(existsSync);
  });
  return [...new Map(paths.map(readSkill).map((skill) => [skill.name, skill])).values()];
}

function readSkill(path: string): Skill {
  const folder = dirname(path);
  try {
    if (statSync(path).size > MAX_FILE_BYTES) throw new Error(`it is over ${MAX_FILE_BYTES / 1024} KB`);
    const others = readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name).slice(folder.length + 1))
      .filter((name) => TEXT_FILE.test(name) && !/(^|\/)\./.test(name));
    const files = new Map(
      others
        .filter((name) => statSync(join(folder, name)).size <= MAX_FILE_BYTES)
        .map((name) => [name, new TextDecoder().decode(readFileSync(join(folder, name))).replaceAll("\r\n", "\n")]),
    );
    const text = decodeText(readFileSync(path));
    files.set(MAIN_FILE, text);
    const [, frontmatter = ""] = /^\s*---[ \t]*\n(.*?)\n---/s.exec(text) ?? [];
    const parsed = parseDocument(frontmatter, { schema: "failsafe" });
    // Claude Code takes a description with an unquoted colon, which YAML does not.
    const description =
      parsed.errors.length > 0 ? /^description:(.*)/m.exec(frontmatter)?.[1] : parsed.get("description");
    return {
      name: basename(folder),
      description: String(description ?? "")
        .replace(/\s+/g, " ")
        .trim(),
      files,
    };
  } catch (cause) {
    throw new SetupError(`cannot read the skill ${path}: ${messageOf(cause)}`, { cause });
  }
}

/** The user's written know-how. The agent is told each skill's description, and loads those that it needs. */
export class Skills extends App {
  readonly #skills: readonly Skill[];

  constructor(skills: readonly Skill[]) {
    super();
    this.#skills = skills;
  }

  @tool({
    description: "Get the instructions of one of the user's skills, or another file of that skill.",
    operation: "read",
    input: z.object({ name: z.string(), file: z.string().default(MAIN_FILE) }),
  })
  load({ name, file }: { name: string; file: string }): string {
    const skill = this.#skills.find((each) => each.name === name);
    if (!skill)
      throw new Error(`There is no such skill. There are: ${this.#skills.map((each) => each.name).join(", ")}`);
    const text = skill.files.get(file.replace(/^\.\//, ""));
    if (text === undefined)
      throw new Error(`The skill has no such file. It has: ${[...skill.files.keys()].join(", ")}`);
    return text;
  }
}
