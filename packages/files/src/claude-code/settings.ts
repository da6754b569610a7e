import { SetupError } from "@are-sim/core/errors";
import { parseJson } from "../parse-json.ts";

/** A list of what is safe, since each version of Claude Code adds settings that run commands or move requests. */
const HARMLESS_SETTINGS =
  /^(\$schema|permissions|model|outputStyle|language|effortLevel|alwaysThinkingEnabled|attribution|includeCoAuthoredBy|includeGitInstructions|respectGitignore|claudeMdExcludes|disableAllHooks|cleanupPeriodDays)$/;
const HARMLESS_VARIABLES =
  /^(MAX_THINKING_TOKENS|CLAUDE_CODE_(MAX_OUTPUT_TOKENS|EFFORT_LEVEL)|BASH_(DEFAULT|MAX)_TIMEOUT_MS)$/;

/** Reads the text of a settings.json, which may be empty. It throws if that is no JSON object. */
export function parseSettings(text: string, maxDepth?: number): Record<string, unknown> {
  let settings: unknown;
  try {
    settings = parseJson(text.trim() || "{}", maxDepth) ?? {};
  } catch (error) {
    // The parser's own message quotes the text, which may hold a key.
    throw error instanceof SyntaxError
      ? new SetupError("it is not valid JSON; look for a comment, a last comma or a missing quote")
      : error;
  }
  if (typeof settings !== "object" || Array.isArray(settings)) throw new SetupError("it must be a JSON object");
  return settings as Record<string, unknown>;
}

/** Parts the settings that can neither act on the host nor move a request, or are `trusted`, from the rest. */
export function harmlessSettings(
  { env, ...others }: Record<string, unknown>,
  trusted: readonly string[],
): { harmless: object; dropped: string[] } {
  const dropped: string[] = [];
  const keep = (values: object, pattern: RegExp, prefix = ""): object => {
    const isKept = (key: string): boolean =>
      pattern.test(key) || trusted.includes(prefix + key) || (prefix !== "" && trusted.includes("env"));
    for (const key of Object.keys(values)) if (!isKept(key)) dropped.push(prefix + key);
    return Object.fromEntries(Object.entries(values).filter(([key]) => isKept(key)));
  };
  return {
    harmless: { ...keep(others, HARMLESS_SETTINGS), env: keep(env ?? {}, HARMLESS_VARIABLES, "env.") },
    dropped,
  };
}
