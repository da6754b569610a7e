import { SetupError } from "@are-sim/core";
import { parseJson } from "@are-sim/files";

/** The text of a settings.json of Claude Code's, which may be empty. */
export function parseSettings(text: string): Record<string, unknown> {
  let settings: unknown;
  try {
    settings = parseJson(text.trim() || "{}") ?? {};
  } catch (error) {
    // The parser's own message quotes the text, which may hold a key.
    throw error instanceof SyntaxError
      ? new SetupError("it is not valid JSON; look for a comment, a last comma or a missing quote")
      : error;
  }
  if (typeof settings !== "object" || Array.isArray(settings)) throw new SetupError("it must be a JSON object");
  return settings as Record<string, unknown>;
}
