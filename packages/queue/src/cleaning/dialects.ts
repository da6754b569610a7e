import type { Edit } from "./edits.ts";
import { blankOut } from "./prose.ts";
import type { Span, Structure } from "./structure.ts";

/** Formulas, comments, front matter and wikilinks, which GFM does not know, and backticks that it left unpaired. */
const DELIMITERS = [
  { opener: /(?<!\\)(?:\\\\)*(\$\$)/g, closer: "$$", spansBlocks: true },
  { opener: /(%%)/g, closer: "%%", spansBlocks: true },
  { opener: /^(---)(?=[ \t]*[\r\n])/g, closer: "---", spansBlocks: true },
  { opener: /(?<!\\)(?:\\\\)*(\$)/g, closer: "$", spansBlocks: false },
  { opener: /(?<!\\)(?:\\\\)*(`)/g, closer: "`", spansBlocks: false },
  { opener: /(\[\[)/g, closer: "]]", spansBlocks: false },
];
const ACTIVE = /<[a-z]|\][(:]|!\[|\/\/|www\.|`\s*\$?=|```|~~~/i;

/**
 * In Obsidian or VS Code, `$$` can open before a code fence and close inside it, and then the rest is not code.
 * Where that would uncover something active, the opener is escaped, so that all viewers agree on what is code.
 */
export function judgeDialects(source: string, { blocks, code, settled }: Structure): Edit[] {
  const prose = blankOut(source, settled);
  const outsideCode = blankOut(source, code);
  const whole: Span[] = [[0, source.length]];
  return DELIMITERS.flatMap(({ opener, closer, spansBlocks }) =>
    (spansBlocks ? whole : blocks).flatMap(([start, end]) => {
      const text = source.slice(start, end);
      let lastInCode = text.lastIndexOf(closer);
      while (lastInCode > 0 && outsideCode[start + lastInCode] !== " ")
        lastInCode = text.lastIndexOf(closer, lastInCode - 1);
      const openers = [...prose.slice(start, start + Math.max(lastInCode, 0)).matchAll(opener)];
      if (!openers[0] || !ACTIVE.test(text.slice(openers[0].index))) return [];
      return openers.map(({ 0: match, 1: marks = "", index }) => ({
        start: start + index + match.length - marks.length,
        end: start + index + match.length,
        text: marks.replace(/./g, "\\$&"),
        report: "delimiter escaped, because it reaches into code",
      }));
    }),
  );
}
