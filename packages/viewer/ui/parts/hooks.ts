import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** The same width as in the style sheets. */
const narrow = matchMedia("(max-width: 760px)");

export function useIsNarrow(): boolean {
  const [isNarrow, setIsNarrow] = useState(narrow.matches);
  useLayoutEffect(() => {
    const update = (): void => setIsNarrow(narrow.matches);
    narrow.addEventListener("change", update);
    return () => narrow.removeEventListener("change", update);
  }, []);
  return isNarrow;
}

export function useWidth(element: RefObject<HTMLElement | null>): number {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry?.contentRect.width ?? 0)));
    observer.observe(element.current as HTMLElement);
    return () => observer.disconnect();
  }, []);
  return width;
}

/** A key that works anywhere but in a field. */
export function useShortcut(key: string, action: () => void): void {
  const latest = useRef(action);
  latest.current = action;
  useLayoutEffect(() => {
    const listen = (event: KeyboardEvent): void => {
      const isTyping = (event.target as Element).matches("input:not([type=checkbox]), textarea, select, dialog *");
      if (event.key !== key || isTyping || event.metaKey || (event.ctrlKey && !event.altKey)) return;
      event.preventDefault();
      latest.current();
    };
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  }, [key]);
}
