const BREAKS = ["\n\n", "\n", ". ", "。", " "];

/** Splits text at the most natural breaks into pieces of at most `size`. Joined, they give the text back. */
export function splitIntoPieces(text: string, size: number): string[] {
  const pieces: string[] = [];
  for (let start = 0; start < text.length; ) {
    const window = text.slice(start, start + size);
    const piece = start + size < text.length ? upToLastBreak(window) : window;
    pieces.push(piece);
    start += piece.length;
  }
  return pieces;
}

/** One line of at most `size` characters, and then a mark if there was more. */
export function shortLine(text: string, size: number): string {
  const line = text.replace(/[\s\u0085]+/g, " ").trim();
  return line.length <= size ? line : `${upToLastBreak(line.slice(0, size)).trimEnd()} [cut]`;
}

function upToLastBreak(window: string): string {
  for (const mark of BREAKS) {
    const at = window.lastIndexOf(mark);
    if (at >= window.length / 2) return window.slice(0, at + mark.length);
  }
  return window.replace(/(?<=.)[\ud800-\udbff]$/s, "");
}
