import { z } from "are-sim";
import { SCOPES } from "./fleet/inputs.ts";
import { SEVERITIES } from "./rules/catalog.ts";

const path = z.string().min(1);
const name = z.string().regex(/^\w[\w.-]*$/, "expected letters, digits, dots, hyphens or underscores");
const folder = z.union([path, z.strictObject({ path, scope: z.enum(SCOPES), name: name.optional() })]);

export const paramsSchema = z.object({
  /** The share of the manifests that a report must cover. */
  threshold: z.number().gt(0).max(1).default(0.8),
  /** Audited as one fleet, in place of CLAUDE_AGENTS_DIR. */
  folders: z.array(folder).min(1).optional(),
  /** An open finding of this severity or worse fails the run. */
  failOn: z.enum(SEVERITIES).optional(),
  /** Whether a model's findings count towards `failOn` too. */
  gateModel: z.boolean().optional(),
  /** An earlier audit.json, or the run folder that holds it. */
  compareWith: path.optional(),
  /** The file of dismissed findings. */
  dismissed: path.optional(),
  /** How many seeded flaws to put into the agent's copy of the fleet. */
  plant: z.int().min(0).default(0),
  batchTokens: z.int().min(1000).default(60_000),
  /** Bounds the length of one reply, however small the manifests are. */
  batchManifests: z.int().min(1).default(60),
  batchConcurrency: z.int().min(1).default(4),
});

export type Params = z.output<typeof paramsSchema>;
