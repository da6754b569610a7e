import { type Plot, type PlotOptions, plot } from "@observablehq/plot";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useWidth } from "./hooks.ts";

interface Props {
  label: string;
  options(width: number): PlotOptions;
  /** It is drawn again when one of these changes. */
  inputs: readonly unknown[];
  /** Given the datum that the chart's pointer mark is on. */
  onPick?(datum: never): void;
}

export function Chart({ label, options, inputs, onPick }: Props): VNode {
  const holder = useRef<HTMLDivElement>(null);
  const width = useWidth(holder);
  useLayoutEffect(() => {
    if (width === 0) return;
    const drawn: Element & Plot = plot({ width, ...options(width) });
    // The page's policy forbids inline style sheets, so these rules are in ours.
    drawn.querySelector("style")?.remove();
    // Plot's own handler would pin the pointer mark at a click.
    drawn.addEventListener("pointerdown", (event) => event.stopImmediatePropagation(), { capture: true });
    drawn.addEventListener("click", () => drawn.value && onPick?.(drawn.value as never));
    holder.current?.replaceChildren(drawn);
  }, [width, ...inputs]);
  return <div ref={holder} class={onPick ? "chart pickable" : "chart"} role="img" aria-label={label} />;
}
