import { hash } from "node:crypto";
import type { Redact } from "@are-sim/agents";
import type { Json } from "@are-sim/core";

/** Captured inputs as they will be stored, with no secret, and the hash under which they will be. */
export function sealInputs(raw: Json, redact: Redact): { captured: Json; inputs: string | null } {
  const rawText = JSON.stringify(raw);
  const text = redact(rawText);
  return { captured: text === rawText ? raw : JSON.parse(text), inputs: raw === null ? null : hash("sha256", text) };
}
