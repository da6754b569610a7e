import { existsSync } from "node:fs";
import { relative } from "node:path";
import { pathToFileURL } from "node:url";
import { SetupError } from "@are-sim/core";
import { MAX_BYTES, readText } from "@are-sim/files";
import type { Case } from "./plan.ts";

/** Where in a user's file an error, or what caused it, was thrown: ` (file:line)`, or nothing. */
export function locate(error: unknown, file: string | undefined): string {
  if (!file || !(error instanceof Error)) return "";
  const inner = locate(error.cause, file) || locate((error as { origin?: Error }).origin, file);
  if (inner) return inner;
  const frames = (error.stack ?? "").replaceAll(pathToFileURL(file).href, file);
  const line = frames.split(`${file}:`)[1]?.match(/^\d+/);
  if (line) return placeOf(file, Number(line));
  const { member } = error as { member?: string };
  return member ? locateText(new RegExp(`(?<![.\\w])${member}\\s*[(=:]|this\\.${member}\\s*=(?!=)`), file) : "";
}

/** The same for the one line of a file that matches. Of several, the right one cannot be told. */
export function locateText(pattern: RegExp, file: string): string {
  const lines = existsSync(file) ? readText(file, MAX_BYTES.scenarioSource).split("\n") : [];
  const found = lines.flatMap((line, index) => (pattern.test(line) ? index + 1 : []));
  return found.length === 1 ? placeOf(file, found[0] as number) : "";
}

export function placeOf(file: string, line: number): string {
  return ` (${relative("", file)}:${line})`;
}

/** Has a set-up error say which scenario it is about, and where. */
export function inScenario(error: unknown, { scenario, file }: Pick<Case, "scenario" | "file">): unknown {
  return error instanceof SetupError ? new SetupError(`${scenario}: ${error.message}${locate(error, file)}`) : error;
}
