import { hash } from "node:crypto";
import { oneLine } from "are-sim";
import type { Manifest } from "../fleet/manifest.ts";
import type { Audit } from "../rules/audit.ts";
import { RULE_IDS, RULES, type Severity } from "../rules/catalog.ts";
import { identityOf } from "../rules/finding.ts";

const LEVELS: Readonly<Record<Severity, string>> = { high: "error", medium: "warning", low: "note" };
/** GitHub rejects a run with more. The findings are ranked, so the least are dropped. */
export const MAX_SARIF_RESULTS = 25_000;

/** SARIF 2.1.0. Dismissed findings are left out, so that code scanning closes their alerts. */
export function toSarif({ manifests, open }: Audit): object {
  const uris = new Map(manifests.map((manifest) => [manifest.path, uriOf(manifest)]));
  const rules = Object.entries(RULES).map(([id, { title, severity, fix }]) => ({
    id,
    shortDescription: { text: title },
    fullDescription: { text: `${title}. ${fix}` },
    help: { text: fix },
    defaultConfiguration: { level: LEVELS[severity] },
  }));
  const results = open.slice(0, MAX_SARIF_RESULTS).map((found) => ({
    ruleId: found.rule,
    ruleIndex: RULE_IDS.indexOf(found.rule),
    level: LEVELS[found.severity],
    // In a SARIF message, square brackets make a link, and braces a placeholder.
    message: {
      text: oneLine(`${found.message} ${found.fix}`)
        .replace(/[\\[\]]/g, "\\$&")
        .replace(/[{}]/g, "$&$&"),
    },
    locations: [
      { physicalLocation: { artifactLocation: { uri: uris.get(found.path) }, region: { startLine: found.line } } },
    ],
    partialFingerprints: { "finding/v1": hash("sha256", identityOf(found)).slice(0, 32) },
  }));
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver: { name: "are-sim", rules } }, results }],
  };
}

function uriOf({ path, folder }: Manifest): string {
  return (folder.repositoryPrefix + path.slice(folder.prefix.length)).split("/").map(encodeURIComponent).join("/");
}
