import { existsSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { decodeText, MAX_BYTES, readJson, SetupError, UnreadableFile } from "are-sim/files";
import { hostPath } from "../capture/host-paths.ts";
import type { Policy } from "../policy/stored.ts";

const POLICY_FILE = ".are-audit.json";
const NONE: Policy = { dismissed: [] };

export interface PolicySource {
  location: string;
  /** From the set-up's root. */
  path: string;
  isNamed: boolean;
}

export function policySource(root: string, given: string | undefined): PolicySource {
  const location = given === undefined ? join(root, POLICY_FILE) : hostPath(given);
  return { location, path: relative(root, location).replaceAll(sep, "/"), isNamed: given !== undefined };
}

/** The schema's library is loaded only if there is a file to check. */
export async function readPolicy({ location, isNamed }: PolicySource, mayBeAbsent = !isNamed): Promise<Policy> {
  if (mayBeAbsent && !existsSync(location)) return NONE;
  const value = readJson(location, MAX_BYTES.settings);
  const { parsePolicy } = await import("../policy/policy-file.ts");
  try {
    return parsePolicy(value, { mayBeOlder: isNamed });
  } catch (cause) {
    throw cause instanceof SetupError ? new UnreadableFile(location, cause) : cause;
  }
}

/** A file that was absent or broken excused nothing, so all of today's is then new. */
export async function earlierPolicy(bytes: Uint8Array | undefined, { isNamed }: PolicySource): Promise<Policy> {
  if (!bytes) return NONE;
  const { parsePolicy } = await import("../policy/policy-file.ts");
  try {
    return parsePolicy(JSON.parse(decodeText(bytes)), { mayBeOlder: isNamed });
  } catch {
    return NONE;
  }
}
