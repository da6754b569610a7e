import { fatalHookFlaw } from "./config/frontmatter-config.ts";
import type { Frontmatter, LoadProblem } from "./frontmatter.ts";

/** Claude Code drops an agent with a longer name. */
export const MAX_NAME_LENGTH = 256;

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

  const flaw = fatalHookFlaw(fields);
  return flaw && at(String(flaw.at[0]), flaw.cause, flaw.fix);
}
