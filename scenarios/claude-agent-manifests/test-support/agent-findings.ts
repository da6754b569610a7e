import { folderOf } from "../../../test-support/folder.ts";
import { captureSetup } from "../capture/capture-setup.ts";
import { auditFleet } from "../rules/audit.ts";

/** The findings on a folder with these files, which may be a set-up or just agents. */
export function findingsIn(files) {
  return auditFleet(captureSetup({ path: folderOf(files) }, () => {})).findings;
}

/** The findings on agents, by their paths, with nothing written to disk. */
export function findingsOn(agents) {
  const files = Object.entries(agents).map(([path, text]) => ({ path, text, folder: 0 }));
  const folders = [{ scope: "project", prefix: "", repositoryPrefix: "" }];
  return auditFleet({ version: 1, folders, files, dismissed: [] }).findings;
}

export function briefly(findings) {
  return findings.map(({ severity, rule, subject }) => [severity, rule, subject].filter(Boolean).join(" "));
}
