import { type Plot, type PlotOptions, plot } from "@observablehq/plot";
import type { VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { useWidth } from "./hooks.ts";

interface Props {
  label: string;
  options(width: number): PlotOptions;
  /** It is drawn again when one of these changes. */
  inputs: readonly unknown[];
  /** Given the distance in pixels from the pointer to any point of the data. */
  onPick?(distanceTo: (x: unknown, y: unknown) => number): void;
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
    holder.current?.replaceChildren(drawn);
  }, [width, ...inputs]);
  // Not a click, nor the pointer mark's datum: a live update that draws the chart anew loses both.
  const pick = ({ button, clientX, clientY }: PointerEvent): void => {
    const drawn = holder.current?.firstElementChild as (Element & Plot) | null;
    if (!drawn || button !== 0) return;
    const { left, top } = drawn.getBoundingClientRect();
    onPick?.((x, y) =>
      Math.hypot(left + drawn.scale("x")?.apply(x) - clientX, top + drawn.scale("y")?.apply(y) - clientY),
    );
  };
  return (
    <div ref={holder} class={onPick ? "chart pickable" : "chart"} role="img" aria-label={label} onPointerUp={pick} />
  );
}
