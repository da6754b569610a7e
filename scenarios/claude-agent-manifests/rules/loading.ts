import { lineOfKey, type Manifest } from "../fleet/manifest.ts";
import { groupBy } from "../group-by.ts";
import { clip, some } from "../text.ts";
import { type Finding, finding } from "./finding.ts";

const LISTED_TWINS = 3;

export function* checkLoading(manifest: Manifest): Generator<Finding> {
  if (manifest.loads || !manifest.problem) return;
  const { line, cause, fix } = manifest.problem;
  yield finding("will-not-load", manifest, { line, fix, message: `Claude Code skips this file: ${clip(cause, 200)}.` });
}

/** Agents of one name: duplicates within a folder, and shadowed ones across folders. */
export function* checkNames(manifests: readonly Manifest[]): Generator<Finding> {
  const loading = manifests.filter(({ loads }) => loads);
  for (const [name, namesakes] of groupBy(loading, ({ agentType }) => agentType)) {
    if (namesakes.length === 1) continue;
    const strongest = namesakes[0] as Manifest;
    for (const twins of groupBy(namesakes, ({ folder }) => folder).values()) {
      for (const manifest of twins) {
        const line = lineOfKey(manifest, "name");
        if (manifest.folder !== strongest.folder) {
          const message = `${strongest.path} is also named ${name}, and Claude Code uses that one.`;
          yield finding("shadowed", manifest, { line, message });
        }
        if (twins.length === 1) continue;
        const others = twins.slice(0, LISTED_TWINS + 1).flatMap((twin) => (twin === manifest ? [] : twin.path));
        const listed = some(others, LISTED_TWINS, twins.length - 1);
        const message = `It shares the name ${name} with ${listed}, and Claude Code keeps only one.`;
        yield finding("duplicate-name", manifest, { line, message });
      }
    }
  }
}
