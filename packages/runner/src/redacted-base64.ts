import type { Redact } from "@are-sim/agents";

/** Bytes as a message carries them. A key must be blanked out first, since base64 would hide it from the search. */
export function redactedBase64(content: string | Uint8Array, redact: Redact): string {
  return Buffer.from(redact(Buffer.from(content).toString("latin1")), "latin1").toString("base64");
}
