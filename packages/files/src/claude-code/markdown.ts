/** A stretch of a text, by its offsets. */
interface Stretch {
  start: number;
  end: number;
}

/** An `@path` in a file of instructions. */
export interface Import {
  /** Claude Code takes the first of these that exists: the path as written, then without punctuation at its end. */
  paths: string[];
  offset: number;
  /** It has a line or a list's item to itself, and so is no handle or package in a sentence. */
  standsAlone: boolean;
}

/** A command that runs when its skill is invoked. */
interface ShellLine extends Stretch {
  command: string;
}

const FENCE_LINE = /^[ \t]*(`{3,}|~{3,})(.*)$/gm;
const IMPORT = /(?<=^|[\s[]|(?:^|\s)[*_]{1,3})@((?:\\ |[^\s\]*])+)/gm;

/** The fenced blocks of Markdown, each with what follows its opening marks. */
export function fencesIn(text: string): (Stretch & { info: string })[] {
  const fences: (Stretch & { info: string })[] = [];
  let opening: string | undefined;
  for (const { 0: line, 1: marks = "", 2: info = "", index } of text.matchAll(FENCE_LINE)) {
    if (opening === undefined) {
      if (marks.startsWith("`") && info.includes("`")) continue;
      opening = marks;
      fences.push({ start: index, end: text.length, info: info.trim() });
    } else if (marks.startsWith(opening) && !info.trim()) {
      opening = undefined;
      (fences.at(-1) as Stretch).end = index + line.length;
    }
  }
  return fences;
}

/** Blanks code and comments, and keeps every offset. */
export function withoutCode(text: string): string {
  const blank = (part: string): string => part.replace(/[^\r\n]/g, " ");
  let prose = "";
  for (const { start, end } of fencesIn(text)) prose += text.slice(prose.length, start) + blank(text.slice(start, end));
  return (prose + text.slice(prose.length))
    .replace(/(?<!`)(`{1,2})(?!`).*?(?<!`)\1(?!`)|<!--[\s\S]*?(?:-->|$)/g, blank)
    .replace(/(?<=(?:^|\n)(?:[^\s\d*+-].*\r?\n)?\r?\n)(?:(?: {4}|\t).*\r?\n?)+/g, blank);
}

/** Without the comments that start a line outside code. */
export function withoutComments(text: string): string {
  if (!text.includes("<!--")) return text;
  const fences = fencesIn(text).reverse();
  return text.replace(/^<!--[\s\S]*?(?:-->\s*|(?![\s\S]))/gm, (comment, offset: number) => {
    while ((fences.at(-1)?.end ?? offset) < offset) fences.pop();
    return comment.includes("-->") && offset < (fences.at(-1)?.start ?? text.length) ? "" : comment;
  });
}

export function importsIn(text: string): Import[] {
  if (!text.includes("@")) return [];
  const prose = withoutCode(text);
  return Array.from(prose.matchAll(IMPORT), ({ 0: whole, 1: written = "", index }) => {
    const path = written.replace(/#.*/, "").replaceAll("\\ ", " ");
    const before = text.slice(Math.max(index - 20, 0), index);
    const after = text.slice(index + whole.length, index + whole.length + 20);
    return {
      paths: [...new Set([path, path.replace(/(?<![.,;:!?)])[.,;:!?)]+$/, "")])].filter(Boolean),
      offset: index,
      standsAlone: /(?:^|\n)[ \t]*(?:[-*] +)?$/.test(before) && /^[ \t]*(?:[\r\n]|$)/.test(after),
    };
  }).filter(({ paths }) => /^(?:[\w./]|~\/)/.test(paths[0] ?? ""));
}

/** Claude Code finds these by their marks alone, so also inside an example. */
export function shellLinesIn(body: string): ShellLine[] {
  if (!body.includes("!`") && !body.includes("```!")) return [];
  return Array.from(body.matchAll(/```!([\s\S]*?)```|(?<=^|\s)!`([^`]+)`/gm), (found) => ({
    command: (found[1] ?? found[2] ?? "").trim(),
    start: found.index,
    end: found.index + found[0].length,
  }));
}
