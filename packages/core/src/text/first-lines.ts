/** The first lines of a text, with a note if there are more. With no positive count, all of it. */
export function firstLines(text: string, count?: number | null): string {
  if (!count || count < 0) return text;
  let lines = 1;
  for (let at = text.indexOf("\n"); at >= 0 && at < text.length - 1; at = text.indexOf("\n", at + 1)) lines++;
  if (lines <= count) return text;
  return `${text.split("\n", count).join("\n")}\n[Cut after line ${count} of ${lines}. Raise max_lines to read more.]`;
}
