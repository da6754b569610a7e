import type { Manifest } from "../fleet/manifest.ts";
import type { Setup } from "../setup/setup.ts";
import { checkDescription } from "./description.ts";
import type { Finding } from "./finding.ts";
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

export function* checkAgents(manifests: readonly Manifest[], _setup: Setup | undefined): Generator<Finding> {
  for (const manifest of manifests) for (const check of MANIFEST_CHECKS) yield* check(manifest);
  for (const check of FLEET_CHECKS) yield* check(manifests);
}
