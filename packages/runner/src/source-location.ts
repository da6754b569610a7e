import { relative } from "node:path";
import { pathToFileURL } from "node:url";

/** Where in a scenario's file an error, or what caused it, was thrown: ` (file:line)`, or nothing. */
export function locate(error: unknown, file: string | undefined): string {
  if (!file || !(error instanceof Error)) return "";
  const inner = locate(error.cause, file);
  if (inner) return inner;
  const frames = (error.stack ?? "").replaceAll(pathToFileURL(file).href, file);
  const line = frames.split(`${file}:`)[1]?.match(/^\d+/);
  return line ? ` (${relative("", file)}:${line})` : "";
}
