import { BUILT_IN_TOOLS, isKnownTool, toolName } from "../tools.ts";
import { type Flaw, respell } from "./problem.ts";
import { matchesWildcards } from "./wildcards.ts";

export const RULE_LISTS = ["allow", "ask", "deny"] as const;
export type RuleList = (typeof RULE_LISTS)[number];

/** `Tool` or `Tool(pattern)`. `Tool(*)` has no pattern. */
export interface ParsedRule {
  tool: string;
  pattern?: string;
}

export interface RuleFault {
  /** `claude doctor` reports only a skipped rule. A narrowed one works, but on less than it seems to. */
  outcome: "skipped" | "inert" | "narrowed";
  /** Follows "because". */
  reason: string;
  fix: string;
  /** The rule that was surely meant. */
  meant?: string;
  loses?: Flaw["loses"];
}

/** File checks consult only the rules of Read and Edit. */
const CHECKED_AS = new Map([
  ["Write", "Edit"],
  ["MultiEdit", "Edit"],
  ["NotebookEdit", "Edit"],
  ["Glob", "Read"],
]);
export const PATH_TOOLS: ReadonlySet<string> = new Set([
  "Read",
  "Write",
  "Edit",
  "Glob",
  "NotebookRead",
  "NotebookEdit",
  "Cd",
]);

/** Nothing, if its parentheses are out of place. */
export function parseRule(text: string): ParsedRule | undefined {
  const masked = maskEscapes(text);
  const open = masked.indexOf("(");
  if (open === -1) return masked.includes(")") ? undefined : { tool: toolName(text) };
  if (!masked.endsWith(")") || masked.indexOf(")") < open) return undefined;
  const pattern = text.slice(open + 1, -1);
  return { tool: toolName(text.slice(0, open)), pattern: pattern === "*" ? undefined : pattern };
}

/** Why a rule does not do what it says, if so. */
export function faultOfRule(text: string, list: RuleList): RuleFault | undefined {
  const rule = parseRule(text);
  if (!rule || !text.trim())
    return skipped(
      "it is not of the form Tool or Tool(pattern)",
      "Write one rule to an entry, and end it at its closing parenthesis.",
    );
  return whySkipped(text, rule, list) ?? whyNoTool(text, rule) ?? whyNoMatch(rule, list);
}

function whySkipped(text: string, { tool, pattern }: ParsedRule, list: RuleList): RuleFault | undefined {
  if (pattern === "") return skipped("its parentheses are empty", `Give it a pattern, or write ${tool} alone.`);
  const [, server, serverTool] = /^mcp__(.+?)(?:__(.*))?$/s.exec(tool) ?? [];
  if (server && text.endsWith(")")) {
    const namesInput = /^\s*(?!https?:\/\/)[\w.-]+\s*:\s*\S/.test(pattern ?? "");
    if (list === "allow" || !serverTool || tool.includes("*") || !namesInput)
      return skipped(
        "an MCP rule takes no such pattern",
        `Write ${tool} without parentheses.`,
        pattern ? undefined : tool,
      );
  }
  if (list === "allow" && (server ?? tool).includes("*"))
    return skipped(
      "an allow rule may have a * in its tool's name only after mcp__server__",
      "Name the tool, and put what it may do in parentheses, as in Bash(npm test *) or Edit(src/**).",
    );
  if (!tool.includes("_") && tool[0] !== tool[0]?.toUpperCase())
    return misnamed("skipped", "a tool's name starts with a capital", text, tool);
  if (pattern === undefined) return undefined;

  const masked = maskEscapes(pattern);
  if (/(?:^|[^\\])\\[()]/.test(pattern) && masked.split("(").length !== masked.split(")").length)
    return skipped(
      "it escapes only some of its parentheses",
      "Write paths with forward slashes, and escape parentheses in pairs.",
    );
  if (tool === "WebFetch" && (!pattern.startsWith("domain:") || pattern.includes("://"))) {
    const host = /^(?:domain:)?(?:https?:\/\/)?([\w-]+(?:\.[\w-]+)+)(?:\/\*{0,2})?$/.exec(pattern)?.[1];
    const example = `WebFetch(domain:${host ?? "example.com"})`;
    return skipped("WebFetch takes only domain: and a host's name", `Write it as ${example}.`, host && example);
  }
  if (tool === "WebSearch" && /[*?]/.test(pattern))
    return skipped("WebSearch takes no wildcards", "Write WebSearch alone.");
  if (tool === "Bash" && pattern === ":*")
    return skipped("no command stands before its :*", "Put a command before the :*.");
  if (PATH_TOOLS.has(tool) && pattern.includes(":*"))
    return skipped(
      ":* is only for commands",
      `Write a path with * or **, as in ${CHECKED_AS.get(tool) ?? tool}(src/**).`,
    );
  return undefined;
}

function whyNoTool(text: string, { tool, pattern }: ParsedRule): RuleFault | undefined {
  if (/^[\w-]+$/.test(tool) && (isKnownTool(tool) || tool === "Cd" || (pattern && CHECKED_AS.has(tool))))
    return undefined;
  if (/^(?:mcp__|\*)[\w*.-]*$/.test(tool)) return undefined;
  if (tool.includes("*") && [...BUILT_IN_TOOLS].some((name) => matchesWildcards(tool, name))) return undefined;
  return misnamed("inert", `no tool is called "${tool}"`, text, tool);
}

function misnamed(outcome: RuleFault["outcome"], reason: string, text: string, tool: string): RuleFault {
  const name = respell(tool, BUILT_IN_TOOLS);
  const rest = text.includes("(") ? text.slice(text.indexOf("(")) : "";
  const meant = name && name + rest;
  if (meant && !faultOfRule(meant, "deny")) return { outcome, reason, fix: `Write it as ${meant}.`, meant };
  // A plain name is likely a tool of an older or a newer version, which leaves nothing undone in this one.
  const loses =
    outcome === "inert" && (/^[A-Z]\w*$/.test(text) || text === `${tool}(*)` || tool === "SlashCommand")
      ? "little"
      : undefined;
  return {
    outcome,
    reason,
    loses,
    fix: "Write it as Tool or Tool(pattern), such as Bash(git push *) or Read(.env), or remove it.",
  };
}

function whyNoMatch({ tool, pattern }: ParsedRule, list: RuleList): RuleFault | undefined {
  if (pattern === undefined) return undefined;
  const checkedAs = CHECKED_AS.get(tool);
  if (checkedAs) {
    const meant = `${checkedAs}(${pattern})`;
    return {
      outcome: "inert",
      reason: `paths are checked only against ${checkedAs} rules`,
      fix: `Write it as ${meant}.`,
      meant,
    };
  }
  if (PATH_TOOLS.has(tool) && list !== "allow" && /\{[^{},]*,[^{}]*\}/.test(pattern))
    return narrowed("its braces are taken as part of one name", "Write one rule for each name.");
  const home = PATH_TOOLS.has(tool) && /^(?:\$HOME|\$\{HOME\})\//.exec(pattern)?.[0];
  if (home) {
    const meant = `${tool}(~/${pattern.slice(home.length)})`;
    return { ...narrowed("variables are not expanded in rules", `Write it as ${meant}.`), meant };
  }
  return tool === "Bash" ? whyNoCommand(pattern, list) : undefined;
}

function whyNoCommand(pattern: string, list: RuleList): RuleFault | undefined {
  if (/^[\w.-]+\u00a0/.test(pattern)) {
    const meant = `Bash(${pattern.replaceAll("\u00a0", " ")})`;
    return { ...narrowed("it holds a no-break space", "Type its spaces anew."), meant };
  }
  if (/\w[=/]:\*$/.test(pattern) && !pattern.slice(0, -2).includes("*")) {
    const meant = `Bash(${pattern.slice(0, -2)}*)`;
    return {
      ...narrowed("a :* stands only for further words, not for the rest of one", `Write it as ${meant}.`),
      meant,
    };
  }
  if (list !== "allow" && pattern.includes("*") && /^[^"'|]*>/.test(pattern) && !pattern.endsWith(":*"))
    return narrowed(
      "wildcards are matched against a command without its redirections",
      "Guard the file with an Edit rule.",
    );
  if (/^command:[^*]/.test(pattern)) {
    const meant = `Bash(${pattern.slice("command:".length).trim()})`;
    return { ...narrowed("command: is taken as the start of the command", `Write it as ${meant}.`), meant };
  }
  if (/^[\w.-]+:\*./s.test(pattern) && !pattern.endsWith(":*"))
    return narrowed("a :* before the end needs a real colon in the command", "Put a space in place of the colon.");
  // A last word of * or /* may be meant to the letter, as in rm -rf /*.
  if (
    pattern.endsWith(":*") &&
    pattern
      .slice(0, -2)
      .replace(/[ /]\*$/, "")
      .includes("*")
  )
    return narrowed("before a final :*, each * stands only for itself", "End it in * instead of :*.");
  const asRegex = narrowed(
    "its pattern is no regular expression, so . and ^ stand for themselves",
    "Use * alone for any text.",
  );
  if (/^(?:\^|\w*\.\*)| \.\* /.test(pattern)) return asRegex;
  return pattern.endsWith(" .*") ? { ...asRegex, loses: "little" } : undefined;
}

function maskEscapes(text: string): string {
  return text.replace(/\\./gs, "__");
}

function skipped(reason: string, fix: string, meant?: string): RuleFault {
  return { outcome: "skipped", reason, fix, meant };
}

function narrowed(reason: string, fix: string): RuleFault {
  return { outcome: "narrowed", reason, fix };
}
