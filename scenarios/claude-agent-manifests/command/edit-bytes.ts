import { isUtf8 } from "node:buffer";
import { decodeText, encodingOf } from "are-sim/files";
import { applyEdits } from "../rules/apply-edits.ts";
import type { Edit } from "../rules/finding.ts";

const BOM = Buffer.from("\ufeff");

/**
 * A file's bytes with edits whose offsets count in its decoded text. Nothing if that would change any other byte: the
 * file is UTF-16, or an edit lies among bytes that are no text.
 */
export function editBytes(bytes: Buffer, edits: readonly Edit[]): Buffer | undefined {
  if (encodingOf(bytes) !== "utf-8") return undefined;
  const placed = edits.map(({ start, end, text }) => ({
    start: byteAt(bytes, start),
    end: byteAt(bytes, end),
    text: Buffer.from(text).toString("latin1"),
  }));
  if (placed.some(({ start, end }) => start < 0 || end < 0 || !isUtf8(bytes.subarray(start, end)))) return undefined;
  // In Latin-1 each byte is one character.
  return Buffer.from(applyEdits(bytes.toString("latin1"), placed), "latin1");
}

/** Decoding never swallows an ASCII byte, so each run of other bytes can be measured alone. */
function byteAt(bytes: Buffer, offset: number): number {
  const from = BOM.equals(bytes.subarray(0, BOM.length)) ? BOM.length : 0;
  let surplus = from;
  for (const { 0: run, index } of bytes.toString("latin1", from).matchAll(/[\x80-\xff]+/g)) {
    const inside = offset + surplus - (from + index);
    if (inside <= 0) break;
    const own = Buffer.from(run, "latin1");
    // With a space in front, which keeps its first bytes from passing for a byte order mark.
    const text = decodeText(Buffer.concat([Buffer.from(" "), own])).slice(1);
    if (inside < text.length) return isUtf8(own) ? from + index + Buffer.byteLength(text.slice(0, inside)) : -1;
    surplus += own.length - text.length;
  }
  return offset + surplus;
}
