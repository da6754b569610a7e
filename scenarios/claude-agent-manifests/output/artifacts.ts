import type { Inputs } from "../fleet/inputs.ts";
import { groupBy } from "../group-by.ts";
import type { Audit } from "../rules/audit.ts";
import { type Finding, identityOf } from "../rules/finding.ts";
import { findingsReport } from "./reports.ts";
import { toSarif } from "./sarif.ts";

/** The files that every run leaves, by name. */
export function auditArtifacts(audit: Audit, inputs: Inputs): Record<string, string> {
  return {
    "audit.json": jsonText(auditJson(audit)),
    "audit.sarif": `${JSON.stringify(toSarif(audit))}\n`,
    "findings.md": findingsReport(audit),
    "dismissed.json": jsonText(dismissingAll(audit, inputs)),
  };
}

function auditJson({ manifests, documents, findings, comparison }: Audit): object {
  const findingsAt = groupBy(findings, ({ path }) => path);
  return {
    version: 1,
    manifests: manifests.map(({ path, name, agentType, folder, tools, effectiveTools, model, loads }) => ({
      path,
      name,
      agentType,
      scope: folder.scope,
      tools,
      effectiveTools: loads ? effectiveTools : null,
      model,
      loads,
      findings: (findingsAt.get(path) ?? []).map(({ path: _, edits: __, ...found }) => found),
    })),
    documents,
    comparison: comparison && {
      fixed: comparison.fixed,
      new: comparison.new.map(keyOf),
      stillOpen: comparison.stillOpen.map(keyOf),
    },
  };
}

/** A file to commit that dismisses all of today's findings. It keeps the entries, and reasons, that are still in use. */
function dismissingAll({ open, staleDismissals }: Audit, { dismissed }: Inputs): object {
  const stale = new Set(staleDismissals.map(identityOf));
  return { version: 1, dismissed: [...dismissed.filter((entry) => !stale.has(identityOf(entry))), ...open.map(keyOf)] };
}

function keyOf({ rule, path, subject }: Finding): object {
  return { rule, path, subject };
}

function jsonText(value: object): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}
