import { printable } from "@are-sim/core/text";

/** A path as one word of a command for the user to paste. */
export function shellWord(path: string): string {
  const word = path.startsWith("-") ? `./${path}` : path;
  if (/^[\w./-]+$/.test(word)) return word;
  if (printable(word) === word && !/[\n\t]|##/.test(word)) return `'${word.replaceAll("'", "'\\''")}'`;
  // Printing would alter it, so it is spelled in bytes.
  const spell = (char: string): string => Buffer.from(char).toString("hex").replace(/../g, "\\x$&");
  return `$'${word.replace(/[^\w ./-]/gu, spell)}'`;
}
