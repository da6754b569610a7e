import { harmlessSettings, isWithin, parseSettings, reading } from "@are-sim/files";
import type { Suite, Task } from "../file/suite.ts";
import type { AgentFolder } from "./agent-folder.ts";
import { type Entry, validTextOf, withLinksCopied } from "./entries.ts";

export interface StartingFiles {
  entries: Entry[];
  /** What the agent's folder asked for and does not get. */
  turnedOff: string[];
}

/** In any case, since many file systems ignore it. */
const SETTINGS = /^\.claude\/settings\.json$/i;
const LOADED_AT_START = /(^|\/)(\.claude(\/|$)|(CLAUDE|CLAUDE\.local|AGENTS)\.md$)/i;
const SKILL = /(^|\/)\.claude\/(skills|commands)\/.*\.md$/i;

/** The agent's folder with a task's files put in, and with nothing left that could act on the host or reach outside. */
export function startingFiles(folder: AgentFolder, suite: Suite, task: Task): StartingFiles {
  const turnedOff = new Set<string>();
  const seeded = Object.entries(task.files).map(([path, text]) => ({ path, text }));
  const isReplaced = ({ path }: Entry): boolean =>
    seeded.some((seed) => isWithin(seed.path, path) || isWithin(path, seed.path));
  const canUseSkills = suite.allowed_tools.some((tool) => tool.startsWith("Skill")) || task.prompt.startsWith("/");

  // Settings that are reached through a link become a copy, which can be checked.
  const own = withLinksCopied(folder.entries, holdsSettings).map(asClaudeCodeReads);
  const entries = [...own.filter((entry) => !isReplaced(entry)), ...seeded].flatMap((entry: Entry): Entry[] => {
    const { path, text, link } = entry;
    const target = link === undefined ? undefined : folder.outwardLinks[path];
    const isOpen = target !== undefined && task.openPaths.some((open) => isWithin(target, open));
    // Claude Code follows these by itself, where no permission applies.
    if (
      link !== undefined &&
      (holdsSettings(path) || (target !== undefined && LOADED_AT_START.test(path) && !isOpen))
    ) {
      turnedOff.add(`the link ${path}`);
      return [];
    }
    if (SETTINGS.test(path)) return [{ path, text: settingsText(entry, suite.trusted_settings, turnedOff) }];
    // A skill's allowed-tools approves those tools everywhere.
    if (canUseSkills && SKILL.test(path) && text?.includes("allowed-tools") && !task.openPaths.includes("/")) {
      turnedOff.add("allowed-tools in skills");
      return [{ ...entry, text: text.replaceAll("allowed-tools", "tools-not-granted") }];
    }
    return [entry];
  });
  return { entries, turnedOff: [...turnedOff].sort() };
}

function holdsSettings(path: string): boolean {
  return SETTINGS.test(path) || path.toLowerCase() === ".claude";
}

/** Claude Code would take UTF-16 for UTF-8, and run without its instructions. */
function asClaudeCodeReads(entry: Entry): Entry {
  const { encoding: _, ...asUtf8 } = entry;
  return LOADED_AT_START.test(entry.path) ? asUtf8 : entry;
}

function settingsText(entry: Entry, trusted: readonly string[], turnedOff: Set<string>): string {
  const text = validTextOf(entry);
  const settings = reading(`the agent's ${entry.path}`, () => parseSettings(text));
  const { harmless, dropped } = harmlessSettings(settings, trusted);
  for (const key of dropped) turnedOff.add(key);
  return dropped.length === 0 ? (entry.text as string) : `${JSON.stringify(harmless, null, 2)}\n`;
}
