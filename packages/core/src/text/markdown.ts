import { fenceFor } from "./fence.ts";
import { oneLine, printable } from "./plain.ts";

/** What can make a word more than text, in CommonMark, on GitHub or in a note-taking app. */
const MARKUP = new RegExp(
  [
    /[*~]|(?<![\p{L}\p{N}_])_|_(?![\p{L}\p{N}_])/u, // emphasis, which an underscore inside a word cannot start
    /\]\(|\[[[^]/, // links, images and footnotes
    /<[a-z/!?%]|&#?\w+;/, // tags, templates and entities
    /:\/\/|www\.|(?<!\w)@|@[\w-]*\.|(?:mailto|xmpp):/, // bare addresses and mentions
    /\\(?![\p{L}\p{N}])|\$(?!\d)/u, // escapes and formulas
  ]
    .map(({ source }) => source)
    .join("|"),
  "iu",
);
/** A first word that would make a heading, a list, a quote, a rule, a checkbox or a link's definition. */
const OPENS_BLOCK = /^(?:[[>]|(?:#+|-+|\+|\d+[.)])$)/;
const CLOSES_HEADING = /^#+$/;

/**
 * Text on one line, to show as it is in a paragraph, a heading or a list item. Words that Markdown would act on become
 * code, which reads better than backslashes and, unlike them, also stops a bare address from becoming a link.
 */
export function inline(text: string): string {
  return oneLine(text)
    .split(" ")
    .map((word, at, { length }) =>
      (at === 0 && OPENS_BLOCK.test(word)) || (at === length - 1 && CLOSES_HEADING.test(word))
        ? code(word)
        : inert(word),
    )
    .join(" ");
}

/** A name or a path, as code. */
export function code(text: string): string {
  const line = oneLine(text) || " ";
  const fence = fenceFor(line, 1);
  return fence.length === 1 ? `\`${line}\`` : `${fence} ${line} ${fence}`;
}

/** Text as a block that it cannot break out of. */
export function fenced(text: string): string {
  const fence = fenceFor(text, 3);
  return `${fence}text\n${printable(text).trimEnd()}\n${fence}`;
}

/** The first row is the header. */
export function table(rows: readonly (readonly string[])[]): string {
  const [header = [], ...body] = rows.map((row) => row.map(cell));
  return [header, header.map(() => "---"), ...body].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

/** A link to a file, by its relative path. */
export function link(label: string, path: string): string {
  const target = path.split("/").map(encodeURIComponent).join("/");
  const shown = oneLine(label).replace(/[^ [\]]+|([[\]])/g, inertOrEscaped);
  return `[${shown}](${target.replaceAll("(", "%28").replaceAll(")", "%29")})`;
}

function cell(text: string): string {
  return oneLine(text).replace(/[^ |]+|(\|)/g, inertOrEscaped);
}

/** What would end a cell or a label stays outside code, which does not hide it from every parser. */
function inertOrEscaped(piece: string, delimiter: string | undefined): string {
  return delimiter ? `\\${delimiter}` : inert(piece);
}

function inert(word: string): string {
  return MARKUP.test(word) ? code(word) : word.replaceAll("`", "\\`");
}
