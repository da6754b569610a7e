import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { App, tool } from "@are-sim/core";
import { MAX_BYTES, reading, readText, sizeText, type UnreadableFile } from "@are-sim/files";
import { readSkill } from "@are-sim/files/claude-code";
import * as z from "zod";
import type { TaskType } from "./note.ts";

export interface Skill {
  name: string;
  description: string;
  /** Its SKILL.md and the other text beside it, by path from its folder. */
  files: Map<string, string>;
}

const MAIN_FILE = "SKILL.md";
const TEXT_FILE = /\.(md|txt|py|sh|json|ya?ml|csv)$/i;
const MAX_ENTRIES = 10_000;

/** The skills in the bundles `common` and `type`. Nothing else of a bundle is loaded, since hooks would run on the host. */
export function readSkills(pluginsDir: string, type: TaskType): Skill[] {
  const paths = ["common", type].flatMap((bundle) => {
    const folder = join(pluginsDir, bundle, "skills");
    const names = existsSync(folder) ? readdirSync(folder).sort() : [];
    return names.map((name) => join(folder, name, MAIN_FILE)).filter(existsSync);
  });
  return [...new Map(paths.map(skillAt).map((skill) => [skill.name, skill])).values()];
}

function skillAt(path: string): Skill {
  const folder = dirname(path);
  const text = readText(path, MAX_BYTES.skillFile);
  const files = reading(folder, () => textFilesIn(folder)).set(MAIN_FILE, text);
  // Claude Code would ignore frontmatter that is broken or follows a blank line. Here the author's meaning counts.
  const { description, frontmatter } = readSkill(text.trimStart());
  return {
    name: basename(folder),
    description: String(description ?? frontmatter?.fields.description ?? "")
      .replace(/\s+/g, " ")
      .trim(),
    files,
  };
}

/** A file that is too large, or is no text, is given as the reason, so that it stops no task that never needs it. */
function textFilesIn(root: string): Map<string, string> {
  const files = new Map<string, string>();
  const folders = [""];
  let [entries, bytes] = [0, 0];
  for (const folder of folders) {
    for (const entry of readdirSync(join(root, folder), { withFileTypes: true })) {
      const name = join(folder, entry.name);
      if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
      if (entry.isDirectory()) folders.push(name);
      else if (entry.isFile() && TEXT_FILE.test(name)) files.set(name, textOrReason(join(root, name)));
      bytes += Buffer.byteLength(files.get(name) ?? "");
      if (++entries > MAX_ENTRIES || bytes > MAX_BYTES.skillFolder)
        throw new Error(
          `it is over the limit of ${MAX_ENTRIES} files or ${sizeText(MAX_BYTES.skillFolder)} of text; move out what the skill does not need`,
        );
    }
  }
  return files;
}

function textOrReason(path: string): string {
  try {
    return readText(path, MAX_BYTES.skillFile);
  } catch (error) {
    return `[This file cannot be read: ${(error as UnreadableFile).reason}.]`;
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
