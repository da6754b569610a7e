import { isUtf8 } from "node:buffer";
import type { SandboxLocalFileSystem } from "are-sim";
import { type FleetFile, sandboxPathOf } from "../fleet/inputs.ts";

export interface Draft {
  /** Where it lies, in words. */
  place: string;
  text: string;
}

/** Everything but the final message that the agent wrote: files in the sandbox, and earlier messages. */
export function draftsOf(
  messages: readonly string[],
  sandbox: SandboxLocalFileSystem,
  originals: readonly FleetFile[],
): Draft[] {
  // By content, so that a README that the agent only moved or copied is not taken for its work.
  const given = new Set(originals.map(({ text }) => text));
  const originalAt = new Map(originals.map((file) => [sandboxPathOf(file), file.text]));
  const written = sandbox.filesUnder().flatMap((path) => {
    const text = isUtf8(sandbox.bytesOf(path)) ? sandbox.textOf(path) : "";
    if (given.has(text)) return [];
    const original = originalAt.get(path) ?? "";
    return { place: `the sandbox file ${path}`, text: text.startsWith(original) ? text.slice(original.length) : text };
  });
  const earlier = messages.slice(0, -1).map((text, at) => ({ place: `message ${at + 1} of ${messages.length}`, text }));
  const together = { place: `the agent's ${messages.length} messages taken together`, text: messages.join("\n\n") };
  return [...written, ...earlier, ...(earlier.length > 0 ? [together] : [])];
}

/** The first of the drafts that name the most manifests, if that is more than the final message does. */
export function fullestDraft(
  drafts: readonly Draft[],
  countNamed: (text: string) => number,
  namedInFinal: number,
): (Draft & { named: number }) | undefined {
  return drafts
    .map((draft) => ({ ...draft, named: countNamed(draft.text) }))
    .filter(({ named }) => named > namedInFinal)
    .sort((a, b) => b.named - a.named)[0];
}
