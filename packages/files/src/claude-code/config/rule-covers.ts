import { PATH_TOOLS, parseRule } from "./permission-rule.ts";
import { matchesRun, matchesWildcards } from "./wildcards.ts";

/** Stands for a `*` that is no wildcard. */
const PLAIN_STAR = "\0";
/** To match two texts may take as many steps as the product of their lengths. */
const MAX_STEPS = 1_000_000;

/**
 * Whether every call that `narrow` matches is matched by `wide` too. In doubt it says no, so that no widening passes
 * for a narrowing. A `*` in `narrow` is matched as a character, which only a wildcard of `wide` can take.
 */
export function ruleCovers(wide: string, narrow: string): boolean {
  if (wide === narrow) return true;
  if (wide.length * narrow.length > MAX_STEPS) return false;
  // Most pairs are rules on different programs, which need no parsing.
  if (!narrow.startsWith(/^Bash\(\w+/.exec(wide)?.[0] ?? "")) return false;
  const [outer, inner] = [parseRule(wide), parseRule(narrow)];
  if (!outer || !inner || !matchesWildcards(toolsOf(outer.tool), toolsOf(inner.tool))) return false;
  if (outer.pattern === undefined) return true;
  if (inner.pattern === undefined || outer.tool !== inner.tool) return false;
  if (outer.pattern === inner.pattern) return true;
  if (PATH_TOOLS.has(outer.tool)) return pathCovers(outer.pattern, inner.pattern);
  if (outer.tool === "WebFetch")
    return /^domain:\*(?:\.|$)/.test(outer.pattern) && matchesWildcards(outer.pattern, inner.pattern);
  if (!["Bash", "PowerShell", "Skill"].includes(outer.tool)) return false;
  // Each part of a compound command is checked apart, so a wildcard does not reach past the first.
  if (/[;&|\n`]|\$\(/.test(inner.pattern)) return false;
  const wideForms = formsOf(outer.pattern);
  return formsOf(inner.pattern).every((form) => wideForms.some((wideForm) => matchesWildcards(wideForm, form)));
}

/** A server's name alone stands for all of its tools. */
function toolsOf(tool: string): string {
  return /^mcp__(?!.*(?:__|\*))/.test(tool) ? `${tool}__*` : tool;
}

/** Both `git:*` and `git *` match git alone, and git with arguments. */
function formsOf(pattern: string): string[] {
  if (pattern.endsWith(":*")) {
    const prefix = pattern.slice(0, -2).replaceAll("*", PLAIN_STAR);
    return [prefix, `${prefix} *`];
  }
  const form = pattern.replace(/\\./gs, (escaped) => (escaped === "\\*" ? PLAIN_STAR : escaped));
  return /^[^*]* \*$/.test(form) ? [form, form.slice(0, -2)] : [form];
}

function pathCovers(wide: string, narrow: string): boolean {
  if (wide === "//**") return true;
  const [outer, inner] = [stepsOf(wide), stepsOf(narrow)];
  if (outer.anchor !== inner.anchor || inner.steps.includes("..") || /^!/.test(wide)) return false;
  return matchesRun(
    outer.steps,
    inner.steps,
    "**",
    (wanted, found) => found !== "**" && matchesWildcards(wanted, found),
  );
}

/** A path counts from the file system's root, the home folder, the project's root or the working folder. */
function stepsOf(path: string): { anchor: string; steps: string[] } {
  const anchor = /^(?:\/\/?|~\/)?/.exec(path)?.[0] ?? "";
  const steps = path.slice(anchor.length).replace(/^\.\//, "").split("/");
  // A name alone is found at any depth, and a final ** needs something inside the folder.
  if (!anchor && steps.length === 1) steps.unshift("**");
  if (steps.at(-1) === "**") steps.push("*");
  return { anchor, steps };
}
