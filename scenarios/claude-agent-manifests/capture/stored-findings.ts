import { statSync } from "node:fs";
import { join } from "node:path";
import { SetupError, z } from "are-sim";
import { readJson, shaped } from "are-sim/files";
import type { EarlierFinding, Inputs } from "../fleet/inputs.ts";
import { LIMITS } from "../fleet/limits.ts";
import { RULE_IDS } from "../rules/catalog.ts";
import { hostPath, reasonOf } from "./host-paths.ts";

export function readDismissed(given: string): Inputs["dismissed"] {
  const optionalText = z.string().optional();
  // Strict, since a misspelt `subject` would dismiss more than was meant.
  const entry = z.strictObject({
    rule: z.enum(RULE_IDS),
    path: z.string(),
    subject: optionalText,
    reason: optionalText,
  });
  const schema = z.object({ version: z.literal(1), dismissed: z.array(entry) });
  return readShaped("dismissed", hostPath(given), schema).dismissed;
}

/** From an audit.json, or from the run folder that holds one. */
export function readEarlierFindings(given: string): EarlierFinding[] {
  const finding = z.object({ rule: z.string(), subject: z.string().optional(), message: z.string() });
  const manifest = z.object({ path: z.string(), findings: z.array(finding) });
  const schema = z.object({ version: z.literal(1), manifests: z.array(manifest) });
  const location = hostPath(given);
  const isFolder = statSync(location, { throwIfNoEntry: false })?.isDirectory();
  const { manifests } = readShaped("compareWith", isFolder ? auditIn(location) : location, schema);
  return manifests.flatMap(({ path, findings }) => findings.map((earlier) => ({ path, ...earlier })));
}

function auditIn(runFolder: string): string {
  const schema = z.object({ episodes: z.array(z.object({ artifacts: z.record(z.string(), z.string()).optional() })) });
  const { episodes } = readShaped("compareWith", join(runFolder, "results.json"), schema);
  const path = episodes.map(({ artifacts }) => artifacts?.["audit.json"]).find(Boolean);
  if (!path) throw new SetupError(`compareWith: the run in ${runFolder} has no audit.json`);
  return join(runFolder, path);
}

function readShaped<Schema extends z.ZodType>(parameter: string, location: string, schema: Schema): z.output<Schema> {
  try {
    return shaped(schema, readJson(location, LIMITS.jsonBytes));
  } catch (error) {
    throw new SetupError(`${parameter}: cannot read ${location}: ${reasonOf(error)}`);
  }
}
