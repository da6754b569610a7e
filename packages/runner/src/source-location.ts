import { relative } from "node:path";
import { pathToFileURL } from "node:url";
import { SetupError } from "@are-sim/core";
import type { Case } from "./plan.ts";

/** Where in a user's file an error, or what caused it, was thrown: ` (file:line)`, or nothing. */
export function locate(error: unknown, file: string | undefined): string {
  if (!file || !(error instanceof Error)) return "";
  const inner = locate(error.cause, file) || locate((error as { origin?: Error }).origin, file);
  if (inner) return inner;
  const frames = (error.stack ?? "").replaceAll(pathToFileURL(file).href, file);
  const line = frames.split(`${file}:`)[1]?.match(/^\d+/);
  return line ? ` (${relative("", file)}:${line})` : "";
}

/** Has a set-up error say which scenario it is about, and where. */
export function inScenario(error: unknown, { scenario, file }: Pick<Case, "scenario" | "file">): unknown {
  return error instanceof SetupError ? new SetupError(`${scenario}: ${error.message}${locate(error, file)}`) : error;
}
