import { oneLine } from "../text.ts";

const MARKUP = /[*[\]<>|~\\@$]|&#?\w+;|:\/\/|www\.|(?:^|[^A-Za-z\d_])_|_(?:[^A-Za-z\d_]|$)/i;

/** A name or a path, exactly as it is and inert. */
export function code(text: string): string {
  const line = oneLine(text) || " ";
  const fence = "`".repeat((line.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0) + 1);
  return fence.length === 1 ? `\`${line}\`` : `${fence} ${line} ${fence}`;
}

/**
 * Prose from a manifest, for the middle of a line. Words that Markdown would act on become code, which reads better in
 * a terminal than backslashes and, unlike them, also stops a bare address from becoming a link.
 */
export function prose(text: string): string {
  const line = oneLine(text).replaceAll("`", "'");
  return MARKUP.test(line) ? line.replace(/\S+/g, (word) => (MARKUP.test(word) ? code(word) : word)) : line;
}
