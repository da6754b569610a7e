import type { EarlierFinding, FindingKey, Inputs } from "../fleet/inputs.ts";
import { type Fleet, readFleet } from "../fleet/manifest.ts";
import { checkDescription } from "./description.ts";
import { compareFindings, type Finding, identityOf } from "./finding.ts";
import { checkBreadth, checkIgnoredRestrictions, checkPermissionMode } from "./grants.ts";
import { checkLoading, checkNames } from "./loading.ts";
import { checkOverlap } from "./overlap.ts";
import { checkReadOnly, checkSelfModification } from "./promises.ts";
import { checkReferences } from "./references.ts";
import { checkModel, checkToolNames } from "./unknown-names.ts";

const MANIFEST_CHECKS = [
  checkLoading,
  checkDescription,
  checkBreadth,
  checkPermissionMode,
  checkIgnoredRestrictions,
  checkReadOnly,
  checkSelfModification,
  checkToolNames,
  checkModel,
];
const FLEET_CHECKS = [checkNames, checkOverlap, checkReferences];

interface AuditChanges {
  fixed: EarlierFinding[];
  new: Finding[];
  stillOpen: Finding[];
}

/** All that code can tell about a fleet. */
export interface Audit extends Fleet {
  /** Worst first, the dismissed ones too. */
  findings: Finding[];
  /** The findings that are not dismissed. */
  open: Finding[];
  /** Dismissals that match no finding any more. */
  staleDismissals: FindingKey[];
  comparison?: AuditChanges;
}

export function auditFleet({ files, folders, dismissed, earlier }: Inputs): Audit {
  const { manifests, documents } = readFleet(files, folders);
  const findings = [
    ...manifests.flatMap((manifest) => MANIFEST_CHECKS.flatMap((check) => [...check(manifest)])),
    ...FLEET_CHECKS.flatMap((check) => [...check(manifests)]),
  ].sort(compareFindings);
  const staleDismissals = markDismissed(findings, dismissed);
  const open = findings.filter((found) => !found.dismissed);
  return { manifests, documents, findings, open, staleDismissals, comparison: earlier && compare(findings, earlier) };
}

/** A dismissal with no subject covers all of its rule's findings in its file. Returns those that cover nothing. */
function markDismissed(findings: readonly Finding[], dismissals: readonly FindingKey[]): FindingKey[] {
  if (dismissals.length === 0) return [];
  const listed = new Set(dismissals.map(identityOf));
  const used = new Set<string>();
  for (const found of findings) {
    for (const identity of [identityOf(found), identityOf({ ...found, subject: undefined })]) {
      if (!listed.has(identity)) continue;
      found.dismissed = true;
      used.add(identity);
    }
  }
  return dismissals.filter((dismissal) => !used.has(identityOf(dismissal)));
}

/** Dismissing a finding does not fix it, so a dismissed one is in none of the three lists. */
function compare(findings: readonly Finding[], earlier: readonly EarlierFinding[]): AuditChanges {
  const before = new Set(earlier.map(identityOf));
  const now = new Set(findings.map(identityOf));
  const open = findings.filter((found) => !found.dismissed);
  return {
    fixed: earlier.filter((found) => !now.has(identityOf(found))),
    new: open.filter((found) => !before.has(identityOf(found))),
    stillOpen: open.filter((found) => before.has(identityOf(found))),
  };
}
