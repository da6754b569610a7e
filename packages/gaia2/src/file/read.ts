import { hash } from "node:crypto";
import { SetupError } from "@are-sim/core";
import { MAX_BYTES, parseJson, reading, readText } from "@are-sim/files";
import * as z from "zod";
import { ARE_VERSION, type AreFile, areFileSchema } from "./schema.ts";

/** Reads a scenario or a trace in ARE's format. A mistake in it is a SetupError that names the file. */
export function readAreFile(path: string): AreFile {
  return parseAreFile(readAreText(path), path);
}

export function readAreText(path: string): string {
  return readText(path, MAX_BYTES.areFile);
}

export function readHashedAreText(path: string): { text: string; sha256: string } {
  const text = readAreText(path);
  return { text, sha256: hash("sha256", text) };
}

/** The very text that a run knows by this hash. */
export function readKnownAreText(path: string, known: string): string {
  const { text, sha256 } = readHashedAreText(path);
  if (known === sha256) return text;
  throw new SetupError(`${path} has changed since this run began`);
}

/** `name` is what messages call the text. */
export function parseAreFile(text: string, name: string): AreFile {
  const data = reading(name, () => parseJson(text)) as { events?: { event_id?: unknown }[] };
  const parsed = areFileSchema.safeParse(data);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues as [z.core.$ZodIssue];
  if (path.length === 0 || path[0] === "version")
    throw new SetupError(`${name} is no ARE file: its "version" must be "${ARE_VERSION}"`);
  const id = path[0] === "events" && data.events?.[path[1] as number]?.event_id;
  const event = typeof id === "string" ? ` (event "${id}")` : "";
  throw new SetupError(`${name} is wrong at ${z.core.toDotPath(path)}${event}: ${message}`);
}
