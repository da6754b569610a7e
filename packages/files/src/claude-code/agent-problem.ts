import type { Frontmatter, LoadProblem } from "./frontmatter.ts";
import { type Fields, isMapping } from "./yaml-fields.ts";

/** Claude Code drops an agent with a longer name. */
export const MAX_NAME_LENGTH = 256;

/** A broken hook on these events drops the agent. On any other event only the hook is lost. */
const GUARD_EVENTS = ["PreToolUse", "PermissionRequest"];
const HOOK_NEEDS = new Map<unknown, string>([
  ["command", "command"],
  ["prompt", "prompt"],
  ["agent", "prompt"],
  ["http", "url"],
  ["mcp_tool", "tool"],
]);

/** What makes Claude Code drop an agent whose YAML it could read. */
export function fieldProblem({ fields, keyLines }: Frontmatter): LoadProblem | undefined {
  const at = (key: string, cause: string, fix: string): LoadProblem => ({ line: keyLines.get(key) ?? 1, cause, fix });
  for (const key of ["name", "description"]) {
    const value = fields[key];
    if (value && typeof value === "string") continue;
    if (value !== undefined && value !== null && value !== "")
      return at(key, `its ${key} is not text`, `Put the ${key} in quotes.`);
    const lookalike = Object.keys(fields).find((other) => other !== key && other.toLowerCase() === key);
    if (lookalike) return at(lookalike, `the key ${lookalike} is not ${key}`, "Write the key in lower case.");
    return at(key, `it has no ${key}`, `Add a ${key}.`);
  }

  const name = String(fields.name);
  if (name.normalize("NFKC").includes(":")) return at("name", "its name holds a colon", "Take the colon out.");
  if (name.startsWith("-")) return at("name", "its name starts with a hyphen", "Take the hyphen out.");
  if (name.length > MAX_NAME_LENGTH)
    return at("name", `its name is longer than ${MAX_NAME_LENGTH} characters`, "Shorten the name.");

  const stray = GUARD_EVENTS.find((event) => fields[event]);
  if (stray) return at(stray, `${stray} is not under hooks`, "Indent it under a hooks key.");
  if (fields.hooks && !areHooksSound(fields.hooks)) {
    const fix = "Give each event a list of matchers, each with a hooks list whose items have a type and a command.";
    return at("hooks", "its hooks are malformed", fix);
  }
  return undefined;
}

function areHooksSound(hooks: unknown): boolean {
  const isHook = (hook: Fields): boolean => typeof hook[HOOK_NEEDS.get(hook.type) ?? ""] === "string";
  const isMatcher = (matcher: Fields): boolean => isListOf(matcher.hooks, isHook);
  return isMapping(hooks) && GUARD_EVENTS.every((event) => isListOf(hooks[event] ?? [], isMatcher));
}

function isListOf(value: unknown, isSound: (item: Fields) => boolean): boolean {
  return Array.isArray(value) && value.every((item) => isMapping(item) && isSound(item));
}
