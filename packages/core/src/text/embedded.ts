/** A part of a text, and where it starts. */
export interface Span {
  index: number;
  text: string;
}

const STRING_OR_BRACE = /"[^"\\]*(?:\\.[^"\\]*)*"?|[{}]/gs;

/** The object that a text opens with, up to its closing brace. If it has none, the whole text. */
export function leadingObject(text: string): string {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(STRING_OR_BRACE)) {
    if (token === "{") depth++;
    else if (token === "}" && --depth === 0) return text.slice(0, index + 1);
  }
  return text;
}

/** The outermost parts of a text that start as a JSON object with a key does. They may be broken further on. */
export function objectsIn(text: string): Span[] {
  const opening = /\{\s*"/g;
  const spans: Span[] = [];
  for (let found = opening.exec(text); found; found = opening.exec(text)) {
    const object = leadingObject(text.slice(found.index));
    spans.push({ index: found.index, text: object });
    opening.lastIndex = found.index + object.length;
  }
  return spans;
}

/** Blanks out what Markdown marks as quoted: code spans, closed fences and block quotes. All else keeps its place. */
export function withoutQuoted(text: string): string {
  const blank = (part: string): string => "\0".repeat(part.length);
  const lines = text.split("\n");
  let open: { fence: string; line: number } | undefined;
  for (const [number, line] of lines.entries()) {
    const [, fence = "", rest = ""] = /^\s*(`{3,}(?!.*`)|~{3,})(.*)/s.exec(line.slice(0, 200)) ?? [];
    if (!open && fence) open = { fence, line: number };
    else if (open && fence.startsWith(open.fence) && !rest.trim()) {
      for (let inside = open.line; inside <= number; inside++) lines[inside] = blank(lines[inside] as string);
      open = undefined;
    } else lines[number] = line.replace(/^ *> .*|`[^`]+`/g, blank);
  }
  return lines.join("\n");
}
