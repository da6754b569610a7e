import { isDeepStrictEqual } from "node:util";
import { type Manifest, readManifest } from "../fleet/manifest.ts";

/** The lines that a key and its value take up, without their line ends. */
interface ManifestText {
  /** What follows the colon. */
  first: string;
  rest: string[];
}

const CONTINUATION = /^(?:[ \t]|- |\r?$)/;
const SAFE_UNQUOTED = /^[A-Za-z\u00c0-\uffff](?!.*(?:: | #|:$))/;
const FOLDED_LINE = /\S.{0,78}(?= |$)|\S+/g;

/** The manifest with another description, in the style of the old one. Nothing, if that would break the file. */
export function withDescription(manifest: Manifest, text: string): Manifest | undefined {
  const changed = withValue(manifest, "description", ({ first, rest }) => {
    if (!/^[|>]/.test(first)) return { first: scalarLike(first, text), rest: [] };
    const indent = /^[ \t]+/.exec(rest.find((line) => line.trim()) ?? "")?.[0] ?? "  ";
    const lines = first.startsWith(">") ? (text.match(FOLDED_LINE) ?? []) : [text];
    return { first, rest: lines.map((line) => indent + line) };
  });
  return changed?.description?.trim() === text ? changed : undefined;
}

/** The same for its tools, which stay a block list, a bracketed list or a line of text. */
export function withTools(manifest: Manifest, tools: readonly string[]): Manifest | undefined {
  const changed = withValue(manifest, "tools", ({ first, rest }) => {
    const [, bullet, item = ""] = rest.map((line) => /^([ \t]*- +)(.*)/.exec(line)).find(Boolean) ?? [];
    if (bullet) return { first, rest: tools.map((tool) => bullet + scalarLike(item, tool)) };
    const [, listed] = /^\[\s*(.*)/.exec([first, ...rest].join(" ").trim()) ?? [];
    if (listed === undefined) return { first: scalarLike(first, tools.join(", ")), rest: [] };
    return { first: `[${tools.map((tool) => scalarLike(listed, tool)).join(", ")}]`, rest: [] };
  });
  return isDeepStrictEqual(changed?.tools, tools) ? changed : undefined;
}

function withValue(manifest: Manifest, key: string, write: (old: ManifestText) => ManifestText): Manifest | undefined {
  const { file, folder, frontmatter } = manifest;
  const line = frontmatter.keyLines.get(key);
  if (line === undefined || frontmatter.cutAtLine !== undefined) return undefined;
  const lines = file.text.split("\n");
  let end = line;
  while (end < lines.length && CONTINUATION.test(lines[end] as string)) end++;
  while (!lines[end - 1]?.trim()) end--;

  const [head = "", ...rest] = lines.slice(line - 1, end);
  const label = head.slice(0, head.indexOf(":") + 1);
  const value = write({ first: head.slice(label.length).trim(), rest: rest.map((old) => old.trimEnd()) });
  const written = [`${label} ${value.first}`.trimEnd(), ...value.rest];
  lines.splice(line - 1, end - line + 1, ...written.map((text) => (head.endsWith("\r") ? `${text}\r` : text)));

  // Claude Code's lenient reading of one value can depend on the others, so the whole file is read again.
  const changed = readManifest({ ...file, text: lines.join("\n") }, folder);
  const others = (of: Manifest): object => ({ ...of.frontmatter.fields, [key]: undefined });
  const isIntact = changed?.loads && !changed.problem && isDeepStrictEqual(others(changed), others(manifest));
  return isIntact ? changed : undefined;
}

/** Quoted as the old value was, or as YAML demands. */
function scalarLike(old: string, text: string): string {
  if (old.startsWith("'")) return `'${text.replaceAll("'", "''")}'`;
  return old.startsWith('"') || !SAFE_UNQUOTED.test(text) ? JSON.stringify(text) : text;
}
