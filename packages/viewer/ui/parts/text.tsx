import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";
import { formatNumber } from "../format.ts";

/** Each click shows this many times more, so that no one click lays out megabytes. */
const GROWTH = 10;

/** How much of something long to show, and the button that shows more. */
export function useLimit(total: number, first: number, noun: string): [number, VNode | null] {
  const [factor, setFactor] = useState(1);
  const limit = first * factor;
  const button = (
    <button type="button" class="more" onClick={() => setFactor(factor * GROWTH)}>
      Show more ({formatNumber(total - limit)} {noun} left)
    </button>
  );
  return [limit, total > limit ? button : null];
}

export function Some<Item>(props: {
  of: readonly Item[];
  first?: number;
  children(item: Item, position: number): ComponentChildren;
}): VNode {
  const [limit, more] = useLimit(props.of.length, props.first ?? 50, "items");
  return (
    <>
      {props.of.slice(0, limit).map(props.children)}
      {more}
    </>
  );
}

/** Like the judge's check of a quote, it ignores case, spacing and the style of marks. */
export function quotePattern(quote: string): RegExp {
  const pattern = quote
    .trim()
    .replace(/^["'‘“]|["'’”]$/g, "")
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/["'‘’“”\p{Pd}]/gu, `["'‘’“”\\p{Pd}]`)
    .replace(/\s+/g, "\\s+");
  return new RegExp(pattern, "iu");
}

const reveal = (element: HTMLElement | null): void => element?.scrollIntoView({ block: "center" });

export function Text({ text, limit = 4000, quote }: { text: string; limit?: number; quote?: RegExp }): VNode {
  const found = quote?.exec(text);
  const end = found ? found.index + found[0].length : 0;
  const [shown, more] = useLimit(text.length, end + limit, "characters");
  return (
    <div class="text">
      {found && text.slice(0, found.index)}
      {found && <mark ref={reveal}>{found[0]}</mark>}
      {text.slice(end, shown)}
      {more && "… "}
      {more}
    </div>
  );
}
