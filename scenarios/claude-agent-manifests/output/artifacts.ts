import type { Inputs } from "../fleet/inputs.ts";
import { dismissing } from "../policy/dismissals.ts";
import type { Audit } from "../rules/audit.ts";
import { auditJson, jsonText } from "./audit-json.ts";
import { repositoryPaths } from "./places.ts";
import { findingsReport } from "./reports.ts";
import { toSarif } from "./sarif.ts";

/** The files that every run leaves, by name. */
export function auditArtifacts(audit: Audit, inputs: Inputs): Record<string, string> {
  const { severity, ignore, dismissed } = inputs;
  return {
    "audit.json": jsonText(auditJson(audit)),
    "audit.sarif": `${JSON.stringify(toSarif(audit.open, repositoryPaths(inputs)))}\n`,
    "findings.md": findingsReport(audit),
    // A file to commit that dismisses all of today's findings.
    "dismissed.json": jsonText({
      version: 1,
      severity,
      ignore: ignore?.map(({ glob }) => glob),
      dismissed: dismissing(audit.open, dismissed, audit),
    }),
  };
}
