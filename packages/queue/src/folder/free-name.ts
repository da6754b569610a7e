import { NOTE_SUFFIX } from "./inbox.ts";

/** Leaves room for a number and a suffix within a file name's 255 bytes. */
const MAX_STEM_BYTES = 240;

/** The first of `name`, `name-2` and so on that `tryTake` gets. It has no suffix. */
export function freeStem(noteName: string, tryTake: (stem: string) => boolean): string {
  const whole = noteName.replace(NOTE_SUFFIX, "");
  const stem = whole.slice(0, new TextEncoder().encodeInto(whole, new Uint8Array(MAX_STEM_BYTES)).read);
  for (let number = 1; ; number++) {
    const candidate = number === 1 ? stem : `${stem}-${number}`;
    if (tryTake(candidate)) return candidate;
  }
}
