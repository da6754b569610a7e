import { SetupError } from "@are-sim/core";
import { expandHome, MAX_BYTES, readText } from "@are-sim/files";

const FRONTMATTER = /^---[ \t]*\n(.*?)^---[ \t]*$\n?/ms;
/** By line, since Claude Code loads many manifests that are not valid YAML. */
const MODEL = /^model[ \t]*:[ \t]*["']?([^\s"'#]+)/gm;

/**
 * The prompt and the model of a subagent manifest. The file itself never reaches Claude Code:
 * its `tools` would hide the world's, and its hooks and servers would run on the host.
 */
export function readManifest(given: string): { systemPrompt: string; model: string | undefined } {
  const text = readText(expandHome(given), MAX_BYTES.manifest);
  const frontmatter = FRONTMATTER.exec(text);
  if (frontmatter?.index !== 0) {
    throw new SetupError(
      `${given} is no manifest that Claude Code would load: it must open with frontmatter between --- lines`,
    );
  }
  const model = [...(frontmatter[1] as string).matchAll(MODEL)].at(-1)?.[1];
  return { systemPrompt: text.slice(frontmatter[0].length).trim(), model: model === "inherit" ? undefined : model };
}
