import { decodeText } from "@are-sim/core";
import { MAX_BYTES, MAX_DEPTH, sizeText, tooDeep } from "@are-sim/files";
import { type Unzipped, unzipSync, zipSync } from "fflate";

/** How Office's older container starts. A file with a password is wrapped in one, whatever its extension. */
const COMPOUND_FILE = "d0cf11e0";

/** The XML in a Word or Excel file, by its name there. */
export type Parts = Map<string, string>;

export function partsOf(bytes: Uint8Array): Parts {
  const parts = new Map(Object.entries(unzip(bytes)).map(([name, part]) => [name, decodeText(part)]));
  for (const xml of parts.values()) requireShallow(xml);
  return parts;
}

export function edited(parts: Parts, pattern: RegExp, replacement: string): Parts {
  return new Map(Array.from(parts, ([name, xml]) => [name, xml.replace(pattern, replacement)]));
}

/** An archive can lie about its sizes. fflate keeps no more than it declares, so the libraries get a repacked one. */
export function repack(parts: Parts): ArrayBuffer {
  const files = Object.fromEntries(Array.from(parts, ([name, xml]) => [name, Buffer.from(xml)]));
  return zipSync(files, { level: 0 }).buffer as ArrayBuffer;
}

export function requireAtMost(count: number, limit: number, shown: string): void {
  if (count > limit) throw new Error(`it has more than ${shown}; split it`);
}

function unzip(bytes: Uint8Array): Unzipped {
  if (Buffer.from(bytes.subarray(0, 4)).toString("hex") === COMPOUND_FILE)
    throw new Error("it has a password, or is in the older .doc or .xls format; save it anew, with no password");
  let total = 0;
  try {
    return unzipSync(bytes, {
      filter: ({ name, size, originalSize }) => {
        if (!/\.(xml|rels)$/i.test(name)) return false;
        total += Math.max(size, originalSize);
        requireAtMost(total, MAX_BYTES.unpackedDocument, `${sizeText(MAX_BYTES.unpackedDocument)} once unpacked`);
        return true;
      },
    });
  } catch (cause) {
    if (total > MAX_BYTES.unpackedDocument) throw cause;
    throw new Error("it is cut short or damaged, or is another kind of file under this extension", { cause });
  }
}

/** The libraries walk the elements by recursion. */
function requireShallow(xml: string): void {
  let depth = 0;
  for (const [tag] of xml.matchAll(/<[^<>!?][^<>]*>/g)) {
    if (tag[1] === "/") depth = Math.max(0, depth - 1);
    else if (!tag.endsWith("/>") && ++depth > MAX_DEPTH.xml) throw tooDeep(MAX_DEPTH.xml);
  }
}
