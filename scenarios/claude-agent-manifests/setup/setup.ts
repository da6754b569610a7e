import type { Scope } from "../fleet/inputs.ts";

export type ItemKind = "skill" | "command" | "settings" | "hooks" | "mcp" | "plugin" | "instructions";

/** A file of a Claude Code set-up that is not an agent. */
export interface Item {
  kind: ItemKind;
  /** From the set-up's root. One in the home folder starts with `~/`. */
  path: string;
  /** What Claude Code calls it. */
  name: string;
  loads: boolean;
  scope: Scope;
  /** The plugin that it belongs to. */
  plugin?: { name: string; root: string };
  text: string;
  /** What it adds to each request. */
  contextBytes: number;
}

/** All of a set-up but its agents. Where only a folder of agents was read, there is none. */
export interface Setup {
  items: Item[];
  /** What lies at a path from the root. `undefined` if that cannot be known, as outside the root. */
  lookUp(path: string): "file" | "executable" | "folder" | "missing" | undefined;
}
