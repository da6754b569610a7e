import { readFileSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { messageOf, SetupError } from "@are-sim/core";

const MAX_BYTES = 2 ** 20;
const FRONTMATTER = /^---[ \t]*\n(.*?)^---[ \t]*$\n?/ms;
/** By line, since Claude Code loads many manifests that are not valid YAML. */
const MODEL = /^model[ \t]*:[ \t]*["']?([^\s"'#]+)/gm;

/**
 * The prompt and the model of a subagent manifest. The file itself never reaches Claude Code:
 * its `tools` would hide the world's, and its hooks and servers would run on the host.
 */
export function readManifest(given: string): { systemPrompt: string; model: string | undefined } {
  const path = given.replace(/^~(?=\/)/, homedir());
  let text: string;
  try {
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > MAX_BYTES) throw new Error(`it must be a file of at most ${MAX_BYTES} bytes`);
    text = new TextDecoder().decode(readFileSync(path)).replaceAll("\r\n", "\n");
  } catch (cause) {
    throw new SetupError(`cannot read the manifest ${given}: ${messageOf(cause)}`, { cause });
  }
  const frontmatter = FRONTMATTER.exec(text);
  if (frontmatter?.index !== 0) {
    throw new SetupError(
      `${given} is no manifest that Claude Code would load: it must be UTF-8, and open with frontmatter between --- lines`,
    );
  }
  const model = [...(frontmatter[1] as string).matchAll(MODEL)].at(-1)?.[1];
  return { systemPrompt: text.slice(frontmatter[0].length).trim(), model: model === "inherit" ? undefined : model };
}
