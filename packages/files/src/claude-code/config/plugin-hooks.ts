import { isMapping } from "../yaml-fields.ts";
import { type Hook, readHooks, strayGuards } from "./hooks.ts";
import { readJsonFile } from "./json-file.ts";
import { type ConfigProblem, type Flaw, type Locate, placeFlaws } from "./problem.ts";

export interface PluginHooks {
  loads: boolean;
  /** The first of `problems` then says why. */
  dropsPlugin: boolean;
  /** Those that Claude Code takes: none, unless the file loads. */
  hooks: Hook[];
  problems: ConfigProblem[];
  locate: Locate;
}

/** Reads the text of a plugin's hooks.json. */
export function readPluginHooks(text: string): PluginHooks {
  const { fields, problem, repeats, locate } = readJsonFile(text, "hook");
  const lost = (problems: ConfigProblem[], dropsPlugin = false): PluginHooks => ({
    loads: false,
    dropsPlugin,
    hooks: [],
    problems,
    locate,
  });
  const whole = (cause: string, fix: string, at: string[] = []): ConfigProblem[] =>
    placeFlaws([{ about: "hook", at, subject: "hooks", cause, fix, dropsFile: true }], text, locate);
  if (text.startsWith("\ufeff"))
    return lost(whole("it starts with a byte order mark", "Save it as UTF-8 without one."));
  if (problem) return lost([problem]);

  const { hooks, flaws } = readHooks(fields.hooks);
  // Settings survive an empty list for `hooks`, but a plugin does not.
  const isList = Array.isArray(fields.hooks);
  const all: Flaw[] = [
    ...strayGuards(fields, []),
    ...flaws.map((flaw) => (isList ? { ...flaw, dropsFile: true } : flaw)),
  ];
  if (all.some(({ dropsFile }) => dropsFile)) return lost(placeFlaws(all, text, locate), true);
  if (!isMapping(fields.hooks) && fields.modules === undefined)
    return lost(whole("it has no hooks object", 'Put its events inside {"hooks": {…}}.'));
  if (fields.description !== undefined && typeof fields.description !== "string")
    return lost(whole("its description is not text", "Put the description in quotes.", ["description"]));
  return { loads: true, dropsPlugin: false, hooks, problems: [...placeFlaws(all, text, locate), ...repeats], locate };
}
