import { UNSPACED } from "../text.ts";

/** Words that say nothing about what an agent is for. */
const FILLER = new Set(
  `a about across after agent agents ai all also an and any anything are as assist assistant assists at be been before
  both but by can claude comprehensive deep different do does each etc every everything expert expertise focus focused
  for from general generic good has have help helper helpful helping helps how if in including into invoke invoked is
  it its just kinds like lot lots many master masters mastering misc miscellaneous modern more multiple must need
  needed needing needs not of on or other our over pro proactively purpose require requires requiring should so some
  something specialist specialized specializes specializing stuff subagent such task tasks tbd than that the their them
  then these they thing things this those through to todo up use used useful user users using variety various via want
  we what whatever when whenever where which while who will with work works you your handle handles`.split(/\s+/),
);
const CHINESE_FILLER =
  /帮助|协助|处理|各种|各类|一些|一个|其他|相关|任务|事情|工作|通用|有用的?|助手|的?智能体|需要时?|可以|用于|请?主动|使用/;
const ASCII_WORD = /[a-z\d][a-z\d+#]*/g;
const ANY_WORD = `([${UNSPACED}]+)|(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{N}+#])+`;
/** A description's opening says what the agent does, and reading no further bounds the search for overlaps. */
const MAX_CHARACTERS = 600;

/** The telling words of a text, as written, by their stems. Scripts without spaces give pairs of characters. */
export function termsOf(text: string): Map<string, string> {
  const opening = text.slice(0, MAX_CHARACTERS).normalize().toLowerCase();
  const terms = new Map<string, string>();
  // Unicode classes take milliseconds to compile, and most fleets never need them.
  const words = /[^ -~\s\u2010-\u2027]/.test(opening) ? new RegExp(ANY_WORD, "gu") : ASCII_WORD;
  for (const [word, unspaced] of opening.matchAll(words)) {
    if (unspaced) {
      for (const characters of unspaced.split(CHINESE_FILLER).map((piece) => [...piece]))
        for (const pair of characters.slice(1).map((last, at) => characters[at] + last)) terms.set(pair, pair);
    } else if (!FILLER.has(word))
      terms.set(word.length > 4 ? word.replace(/(?:ing|ers?|ed|es|[es])$/, "") : word, word);
  }
  return terms;
}
