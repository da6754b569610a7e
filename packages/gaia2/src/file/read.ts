import { hash } from "node:crypto";
import { decodeText, SetupError, validText } from "@are-sim/core";
import { MAX_BYTES, parseJson, readBytes, reading, readText } from "@are-sim/files";
import * as z from "zod";
import { ARE_VERSION, type AreFile, areFileSchema } from "./schema.ts";

const CR = 13;

/** Reads a scenario or a trace in ARE's format. A mistake in it is a SetupError that names the file. */
export function readAreFile(path: string): AreFile {
  return parseAreFile(readAreText(path), path);
}

export function readAreText(path: string): string {
  return readText(path, MAX_BYTES.areFile);
}

/** The text and its hash. A stored run may know a file with CRLF by `alias`, the hash with those line ends kept. */
export function readHashedAreText(path: string): { text: string; sha256: string; alias?: string } {
  const bytes = readBytes(path, MAX_BYTES.areFile);
  const text = reading(path, () => validText(bytes));
  return {
    text,
    sha256: hash("sha256", text),
    alias: bytes.includes(CR) ? hash("sha256", decodeText(bytes)) : undefined,
  };
}

/** The very text that a run knows by this hash. */
export function readKnownAreText(path: string, known: string): string {
  const { text, sha256, alias } = readHashedAreText(path);
  if (known === sha256) return text;
  if (known === alias) return decodeText(readBytes(path, MAX_BYTES.areFile));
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
