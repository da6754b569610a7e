import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { gfmFromMarkdown } from "mdast-util-gfm";
import { gfm } from "micromark-extension-gfm";

const PIECES = [
  ..."*_~`\\|[]()<>!#&;:@$=+-^.,'\"/%?a1é字😀",
  ...[" ", " ", " ", "\t", "\n", "\r", "\0", "\u001b[2J", "\u009b", "\u0085", "\u2028", "\u202e", "\ud83d", "\uffff"],
  ...["```", "---", "1.", "[x]", "[a]:", "](b)", "[^1]", "<b>", "<!--", "]]>", "&lt;", "&#35;", "=1+1", "$(echo x)"],
  ...["https://a.example", "www.a.example", "a@b.example", "mailto:", "::error::", "##[error]"],
];

/** Text that is dense with what some format would act on. */
export const awkwardText = fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }).map((pieces) => pieces.join(""));

export const parseMarkdown = (source) =>
  fromMarkdown(source, { extensions: [gfm()], mdastExtensions: gfmFromMarkdown() });

/** Every node of a tree, from the top. */
export const nodesOf = (node) => [node, ...(node.children ?? []).flatMap(nodesOf)];
