import MarkdownIt, { type Token } from "markdown-it";
import { type ComponentChild, h, type VNode } from "preact";
import { useMemo } from "preact/hooks";
import { useLimit } from "./text.tsx";

const parser = MarkdownIt({ html: false, breaks: true });
/** A relative address would point into the viewer, or at the reader's disk from an export. */
const OUTSIDE_ADDRESS = /^(https?:\/\/|mailto:)/i;

function element(token: Token, children: ComponentChild[]): ComponentChild {
  if (token.hidden) return children;
  if (token.tag === "table") return h("div", { class: "scrolls" }, h("table", null, children));
  if (token.tag === "ol") return h("ol", { start: Number(token.attrGet("start") ?? 1) }, children);
  // The page's own headings stay above those of the text.
  if (/^h\d$/.test(token.tag)) return h(`h${Math.min(6, Number(token.tag[1]) + 2)}`, null, children);
  if (token.tag !== "a") return h(token.tag, null, children);
  const href = String(token.attrGet("href"));
  return OUTSIDE_ADDRESS.test(href)
    ? h("a", { href, title: href, target: "_blank", rel: "noreferrer" }, children)
    : children;
}

function leaf(token: Token): ComponentChild {
  if (token.type === "image") return h("span", { class: "faint" }, `[image: ${token.content} ${token.attrGet("src")}]`);
  if (token.type === "inline") return nodesOf(token.children ?? []);
  if (token.type === "code_inline") return h("code", null, token.content);
  if (token.tag === "code") return h("pre", null, token.content);
  return token.tag === "br" || token.tag === "hr" ? h(token.tag, null) : token.content;
}

/** Elements are made from the parser's tokens, so no HTML is ever parsed and no attribute is copied. */
function nodesOf(tokens: readonly Token[]): ComponentChild[] {
  const outer: [Token, ComponentChild[]][] = [];
  let nodes: ComponentChild[] = [];
  for (const token of tokens) {
    if (token.nesting === 0) nodes.push(leaf(token));
    else if (token.nesting === 1) {
      outer.push([token, nodes]);
      nodes = [];
    } else {
      const [opening, siblings] = outer.pop() as [Token, ComponentChild[]];
      siblings.push(element(opening, nodes));
      nodes = siblings;
    }
  }
  return nodes;
}

export function Markdown({ text }: { text: string }): VNode {
  const [limit, more] = useLimit(text.length, 20_000, "characters");
  const nodes = useMemo(() => nodesOf(parser.parse(text.slice(0, limit), {})), [text, limit]);
  return (
    <div class="markdown">
      {nodes}
      {more}
    </div>
  );
}
