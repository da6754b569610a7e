import { join } from "node:path";
import { isWithin, SetupError } from "are-sim/files";
import { captureSetup, setupRootOf } from "../capture/capture-setup.ts";
import { hostPath, realPathOf } from "../capture/host-paths.ts";
import { policySource, readPolicy } from "../command/policy-source.ts";
import type { ShownFile } from "../report-check/verify.ts";
import { auditFleet } from "../rules/audit.ts";
import type { Finding } from "../rules/finding.ts";
import { blanked } from "../rules/risks/secrets.ts";
import { some } from "../text.ts";

/** All that a provider is sent, and that the run stores. */
export interface ReviewInputs {
  files: ShownFile[];
  /** What the rules found, the dismissed too. */
  known: Finding[];
}

const MAX_LINKS_NAMED = 50;
/** Instructions may import any file, such as a `.env`. */
const PROSE = /\.(?:md|mdc|mdx|markdown)$/i;
const OUT_OF_ROOT = /^\/|(?:^|\/)\.\.\//;
const JSON_TEXT = String.raw`"(?:[^"\\]|\\.)*"`;
const VARIABLES = new RegExp(String.raw`"(?:env|headers)"\s*:\s*\{(?:[^"{}]|${JSON_TEXT})*\}`, "g");
const VARIABLE = new RegExp(String.raw`(${JSON_TEXT}\s*:\s*)(${JSON_TEXT})`, "g");

/** The agents, and the other files that Claude Code loads, without their secrets. */
export async function captureReview(
  { path, user, policy: policyFile }: { path?: string; user?: boolean; policy?: string },
  warn: (message: string) => void,
): Promise<ReviewInputs> {
  const root = setupRootOf(path);
  const policy = await readPolicy(policySource(root, policyFile), true);
  // The rules' own audit gives these warnings.
  const inputs = captureSetup({ path, user, ignore: policy.ignore }, () => {});
  const { manifests, setup, findings } = auditFleet({ ...inputs, ...policy });
  const items = (setup?.items ?? []).filter(
    (item) => item.loads && !OUT_OF_ROOT.test(item.path) && (item.kind !== "instructions" || PROSE.test(item.path)),
  );
  const files = [...manifests.map(({ file, name }) => ({ ...file, name })), ...items]
    .filter(({ text }) => text.trim())
    .map(({ path, name, text }) => ({ path, name: name && blanked(name), text: withoutVariables(blanked(text)) }));

  if (files.length === 0) throw new SetupError(`no file in ${root} loads, so there is nothing for a model to read`);

  const roots = [root, ...(user ? [hostPath("~/.claude")] : [])].map(realPathOf);
  const linked = files.flatMap(({ path }) => {
    const real = realPathOf(path.startsWith("~/") ? hostPath(path) : join(root, path));
    return roots.some((own) => isWithin(real, own)) ? [] : path;
  });
  if (linked.length > 0)
    warn(`sent from outside the set-up, since Claude Code reads them: ${some(linked, MAX_LINKS_NAMED)}`);
  return { files, known: findings.map(({ edits: _, ...found }) => found) };
}

/** A value under `env` or `headers` may be a password of no known form. One that only names a variable stays. */
function withoutVariables(text: string): string {
  return text.replace(VARIABLES, (block) =>
    block.replace(VARIABLE, (whole, key: string, value: string) =>
      /^"(?:Bearer )?\$\{\w+\}"$/.test(value) ? whole : `${key}"REDACTED"`,
    ),
  );
}
