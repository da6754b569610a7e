const UNREAD = new Set("script style title template noscript svg iframe nav footer button select".split(" "));
const BLOCKS = new Set("p div br li tr dt dd pre blockquote section article main table h1 h2 h3 h4 h5 h6".split(" "));
const CELLS = new Set(["td", "th"]);
const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;
/** The parser's work on each tag grows with the depth, and browsers stop nesting here too. */
const DEEPEST = 512;

/** The text that a reader of the page sees, a block to a line, without menus and scripts. */
export async function htmlText(html: string): Promise<string> {
  const { Parser } = await import("htmlparser2");
  const parts: string[] = [];
  let depth = 0;
  let unreadFrom: number | undefined;
  const separate = (name: string): void => {
    if (BLOCKS.has(name)) parts.push("\n");
    else if (CELLS.has(name)) parts.push(" ");
  };
  new Parser({
    onopentag(name, attributes) {
      if (++depth > DEEPEST) throw new Error("nested too deeply");
      if (UNREAD.has(name) || "hidden" in attributes || HIDING_STYLE.test(attributes.style ?? "")) unreadFrom ??= depth;
      separate(name);
    },
    onclosetag(name) {
      if (unreadFrom === depth--) unreadFrom = undefined;
      separate(name);
    },
    ontext(text) {
      if (unreadFrom === undefined) parts.push(text.replace(/\s+/g, " "));
    },
  }).end(html);
  return parts
    .join("")
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean)
    .join("\n");
}
