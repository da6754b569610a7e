import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { messageOf, SetupError } from "@are-sim/core";
import * as z from "zod";
import { ARE_VERSION, type AreFile, areFileSchema } from "./schema.ts";

const MAX_BYTES = 2 ** 28;

/** Reads a scenario or a trace in ARE's format. A mistake in it is a SetupError that names the file. */
export function readAreFile(path: string): AreFile {
  return parseAreFile(readAreText(path), path);
}

export function readAreText(path: string): string {
  const bytes = readBytes(path);
  if (!isUtf8(bytes)) throw new SetupError(`${path} is not UTF-8 text; save it again in that encoding`);
  return new TextDecoder().decode(bytes);
}

export function readBytes(path: string): Uint8Array {
  try {
    const stats = statSync(path);
    if (!stats.isFile()) throw new Error("it is no regular file");
    if (stats.size > MAX_BYTES) throw new Error(`it is larger than ${MAX_BYTES / 2 ** 20} MB`);
    return readFileSync(path);
  } catch (cause) {
    throw new SetupError(`cannot read ${path}: ${messageOf(cause)}`, { cause });
  }
}

/** `name` is what messages call the text. */
export function parseAreFile(text: string, name: string): AreFile {
  let data: { events?: { event_id?: unknown }[] };
  try {
    data = JSON.parse(text);
  } catch (cause) {
    throw new SetupError(`${name} is not JSON: ${messageOf(cause)}`, { cause });
  }
  const parsed = areFileSchema.safeParse(data);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues as [z.core.$ZodIssue];
  if (path.length === 0 || path[0] === "version")
    throw new SetupError(`${name} is no ARE file: its "version" must be "${ARE_VERSION}"`);
  const id = path[0] === "events" && data.events?.[path[1] as number]?.event_id;
  const event = typeof id === "string" ? ` (event "${id}")` : "";
  throw new SetupError(`${name} is wrong at ${z.core.toDotPath(path)}${event}: ${message}`);
}
