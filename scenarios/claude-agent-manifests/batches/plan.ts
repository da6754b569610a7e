import type { FleetFile } from "../fleet/inputs.ts";
import type { Manifest } from "../fleet/manifest.ts";
import type { Params } from "../params.ts";

/** Low for English, where it is about 4, and about right for Chinese, where a character is 3 bytes and a token. */
const BYTES_PER_TOKEN = 3;
const TOKENS_PER_ENTRY = 150;

type Sized = Pick<FleetFile, "path" | "text" | "unreadable">;
type BatchLimits = Pick<Params, "batchTokens" | "batchManifests">;

/** What a file costs a context: its text, its entry in the report, and its path in the task, the call and the result. */
export function tokensOf({ path, text }: Sized): number {
  return Math.ceil((Buffer.byteLength(text) + 3 * Buffer.byteLength(path)) / BYTES_PER_TOKEN) + TOKENS_PER_ENTRY;
}

/** Documents count too, since an agent that is given the whole folder reads them. */
export function fitsOneContext(
  files: readonly FleetFile[],
  manifests: readonly Manifest[],
  budget: BatchLimits,
): boolean {
  const tokens = files.reduce((sum, file) => sum + tokensOf(file), 0);
  return manifests.length <= budget.batchManifests && tokens <= budget.batchTokens;
}

/** In the order of their paths, which keeps a folder's agents together, where overlaps are likeliest. */
export function planBatches<Item extends { file: Sized }>(
  items: readonly Item[],
  { batchTokens, batchManifests }: BatchLimits,
): Item[][] {
  const batches: Item[][] = [];
  let tokens = 0;
  for (const item of items.filter(({ file }) => !file.unreadable)) {
    const cost = tokensOf(item.file);
    const last = batches.at(-1);
    if (last && last.length < batchManifests && tokens + cost <= batchTokens) {
      last.push(item);
      tokens += cost;
    } else {
      batches.push([item]);
      tokens = cost;
    }
  }
  return batches;
}
