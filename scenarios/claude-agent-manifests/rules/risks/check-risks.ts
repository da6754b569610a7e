import type { Manifest } from "../../fleet/manifest.ts";
import { SHELL_TOOLS, toolsHeld } from "../../fleet/tools.ts";
import type { Setup } from "../../setup/setup.ts";
import type { Finding } from "../finding.ts";
import { checkDownloads } from "./downloads.ts";
import { checkComments, checkInvisibleText } from "./hidden-text.ts";
import { checkSecrets } from "./secrets.ts";
import type { Source } from "./source.ts";

const CHECKS = [checkSecrets, checkDownloads, checkInvisibleText, checkComments];

/** Risks that any file's text can hold. */
export function* checkRisks(manifests: readonly Manifest[], setup: Setup | undefined): Generator<Finding> {
  const agents = manifests.map(({ path, file, loads, effectiveTools }): Source => {
    const canRun = loads && toolsHeld(effectiveTools, SHELL_TOOLS).length > 0;
    return { kind: "agent", path, text: file.text, canRun };
  });
  const items = (setup?.items ?? []).map(
    ({ kind, path, text, loads }): Source => ({ kind, path, text, canRun: loads }),
  );
  for (const source of [...agents, ...items]) for (const check of CHECKS) yield* check(source);
}
