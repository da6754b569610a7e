import { type FileRead, filesRead, type SandboxLocalFileSystem, type TraceEvent } from "are-sim";
import { sandboxPathOf } from "../fleet/inputs.ts";
import type { Manifest } from "../fleet/manifest.ts";

/** The manifests that the agent was shown, as their owner wrote them, before it sent its final message. */
export function manifestsRead(
  manifests: readonly Manifest[],
  events: readonly TraceEvent[],
  files: SandboxLocalFileSystem,
): Set<Manifest> {
  const final = events.findLastIndex(({ tool, error }) => tool === "send_message_to_user" && error === undefined);
  const byPath = new Map(manifests.map((manifest) => [sandboxPathOf(manifest), manifest]));
  const read = new Set<Manifest>();
  for (const shown of filesRead(final === -1 ? events : events.slice(0, final), files)) {
    const manifest = byPath.get(shown.path);
    if (manifest && !manifest.file.unreadable && showsOriginal(shown, manifest)) read.add(manifest);
  }
  return read;
}

function showsOriginal({ content, event }: FileRead, { file, frontmatter }: Manifest): boolean {
  if (content === file.text) return true;
  if (!event.args.max_lines) return false;
  // The last line is the tool's notice of the cut.
  const firstLines = content.slice(0, content.lastIndexOf("\n"));
  return firstLines.length >= frontmatter.end && file.text.startsWith(firstLines);
}
