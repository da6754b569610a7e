import { posix } from "node:path";
import { type claudeCode, lineAt } from "are-sim/files";

const DOCUMENT_NAME =
  /(?:^|[^a-z])(?:readme|usage|changelog|contributing|license|index|guide|template)$|^(?:claude|agents)$/i;
const HEAD_LINES = 15;

/** Whether a file with frontmatter is an attempt at an agent, and not a page with a title or tags. */
export function declaresAgent({ keyLines, fields }: claudeCode.Frontmatter): boolean {
  if (fields.name && fields.description) return true;
  const keys = new Set([...keyLines.keys(), ...Object.keys(fields)].map((key) => key.toLowerCase()));
  if (keys.has("tools") || keys.has("model")) return keys.has("name") || !keys.has("title");
  return (keys.has("name") || keys.has("description")) && !keys.has("title");
}

/** For a file in which Claude Code sees no frontmatter: what went wrong, if it was meant as an agent. */
export function hiddenAgentProblem(path: string, text: string): claudeCode.LoadProblem | undefined {
  if (DOCUMENT_NAME.test(posix.parse(path).name)) return undefined;
  const head = text
    .trimStart()
    .split(/\r\n?|\n/, HEAD_LINES)
    .join("\n");
  // A fence further down holds a sample. One at the very top came with text pasted from a chat.
  const [top = ""] = head.split(/\n[ \t]*(?:```|~~~)/, 1);
  const fix = "Start the file with a line of ---, then unindented name and description keys, then another ---.";

  if (/^[ \t]*name[ \t]*:/m.test(top) && /^[ \t]*(?:description|tools|model)[ \t]*:/m.test(top)) {
    const line = lineAt(text, text.search(/name[ \t]*:/));
    if (/^[^\n]*\r[^\n]/.test(text.slice(0, 80)))
      return { line, cause: "its lines end in a bare CR", fix: "Save it with LF or CRLF line ends." };
    return { line, cause: "its first line is not exactly ---, so its frontmatter is not seen", fix };
  }
  const opening = top.split("\n").find((line) => line.trim() && !line.startsWith("#")) ?? "";
  const isPrompt = /^(?:You are (?:an?|the) |你是)/.test(opening);
  return isPrompt ? { line: 1, cause: "it is a prompt with no frontmatter", fix } : undefined;
}
