import { SetupError } from "@are-sim/core";
import { expandHome, fieldsByLine, MAX_BYTES, readText, splitFrontmatter } from "@are-sim/files";

/**
 * The prompt and the model of a subagent manifest. The file itself never reaches Claude Code:
 * its `tools` would hide the world's, and its hooks and servers would run on the host.
 */
export function readManifest(given: string): { systemPrompt: string; model: string | undefined } {
  const split = splitFrontmatter(readText(expandHome(given), MAX_BYTES.manifest), "claude-code");
  if (split?.body === undefined) {
    throw new SetupError(
      `${given} is no manifest that Claude Code would load: it must open with frontmatter between --- lines`,
    );
  }
  // By line, since every run loads this file, and few should wait for a YAML parser.
  const model = new Map(fieldsByLine(split.source)).get("model") || undefined;
  return { systemPrompt: split.body.trim(), model: model === "inherit" ? undefined : model };
}
