import { splitFrontmatter } from "../frontmatter.ts";
import { lineAt } from "../line-at.ts";
import { type Fields, parseFields } from "./yaml-fields.ts";

/** Why Claude Code would not take a file as its author meant it. */
export interface LoadProblem {
  line: number;
  cause: string;
  fix: string;
}

/** The YAML at the top of an agent, a skill or a command. */
export interface Frontmatter {
  /** When there is a `problem`, these are what the author seems to have meant. */
  fields: Fields;
  keyLines: ReadonlyMap<string, number>;
  /** The offset just past it, or the length of the text if it has no proper end. */
  end: number;
  problem?: LoadProblem;
  /** The line on which a `---` in the middle of a value ends it early. */
  cutAtLine?: number;
}

const KEY = /^["']?([A-Za-z_][\w-]*)["']?[ \t]*:/;
const SALVAGED_KEYS = new Set(["name", "description", "tools", "disallowedTools", "model", "permissionMode", "title"]);
/** How far keys are looked for in frontmatter that is never closed. */
const UNCLOSED = { lines: 50, characters: 128 * 1024 };

/** Nothing, if Claude Code sees no frontmatter in the text. */
export function readFrontmatter(text: string): Frontmatter | undefined {
  const split = splitFrontmatter(text, "claude-code");
  if (!split) return undefined;
  const { source, start, body } = split;
  const firstLine = lineAt(text, start);
  if (body === undefined) {
    const lines = source.slice(0, UNCLOSED.characters).split(/\r?\n/, UNCLOSED.lines);
    const problem = { line: 1, cause: "its frontmatter is never closed", fix: "Add a line of --- after the last key." };
    return { fields: salvage(lines), keyLines: findKeys(lines, firstLine), end: text.length, problem };
  }

  const lines = source.split(/\r?\n/);
  const cutAtLine = lines.at(-1)?.trim() ? firstLine + lines.length - 1 : undefined;
  const found = { keyLines: findKeys(lines, firstLine), end: text.length - body.length, cutAtLine };
  const parsed = parseFields(source);
  if ("fields" in parsed) return { ...found, fields: parsed.fields };
  const problem = cutAtLine
    ? { line: cutAtLine, cause: "a --- inside a value ends the frontmatter early", fix: "Take the --- out." }
    : explain(lines, firstLine, parsed);
  return { ...found, fields: salvage(lines), problem };
}

function explain(lines: readonly string[], firstLine: number, parsed: { error: string; line: number }): LoadProblem {
  const spill = lines.findIndex((line) => /^[^\s#-]/.test(line) && !KEY.test(line));
  if (lines.slice(0, Math.max(spill, 0)).some((line) => line.startsWith("description:"))) {
    return {
      line: firstLine + spill,
      cause: "a value runs on over unindented lines, which is not valid YAML",
      fix: "Write the description as a block: a | after the key, and each of its lines indented.",
    };
  }
  return {
    line: firstLine + parsed.line - 1,
    cause: `its frontmatter is not valid YAML (${parsed.error})`,
    fix: "Correct the YAML. Put a value that holds colons or quotes in an indented block, after a |.",
  };
}

function findKeys(lines: readonly string[], firstLine: number): Map<string, number> {
  const keyLines = new Map<string, number>();
  for (const [index, line] of lines.entries()) {
    const key = KEY.exec(line)?.[1];
    if (key) keyLines.set(key, firstLine + index);
  }
  return keyLines;
}

/** Reads each key by itself, so that one broken value does not hide the rest. */
function salvage(lines: readonly string[]): Fields {
  const fields: Record<string, unknown> = {};
  for (const [key, start] of findKeys(lines, 0)) {
    if (!SALVAGED_KEYS.has(key)) continue;
    const next = lines.findIndex((line, index) => index > start && /^[^\s-]/.test(line));
    const source = lines.slice(start, next === -1 ? undefined : next).join("\n");
    const parsed = parseFields(source);
    fields[key] = "fields" in parsed && key in parsed.fields ? parsed.fields[key] : source.replace(KEY, "").trim();
  }
  return fields;
}
