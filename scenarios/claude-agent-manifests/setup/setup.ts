import type { claudeCode } from "are-sim/files";
import type { PathKind, Scope, SetupFile } from "../fleet/inputs.ts";

export type ItemKind = SetupFile["kind"];

/** A file of a Claude Code set-up that is not an agent. */
export interface Item {
  kind: ItemKind;
  /** From the set-up's root. One in the home folder starts with `~/`. */
  path: string;
  /** What Claude Code calls it. */
  name: string;
  loads: boolean;
  /** Why Claude Code does not read it at all, whatever its text says. */
  skipped?: SetupFile["skipped"];
  scope: Scope;
  /** The plugin that it belongs to. Its `root` is a path from the set-up's root, or `.`. */
  plugin?: { name: string; root: string };
  text: string;
  /** What it adds to each request. */
  contextBytes: number;
  /** It arrives only once Claude has read a matching file. */
  onDemand?: boolean;
  /** Of a skill or a command. */
  skill?: claudeCode.SkillFile;
  /** How the model sees a skill or a command that loads. */
  listing?: "full" | "name-only" | "hidden";
  /** The path of the skill or command that takes its name. */
  shadowedBy?: string;
}

/** All of a set-up but its agents. Where only a folder of agents was read, there is none. */
export interface Setup {
  items: Item[];
  /** Whether the home folder's files were read too. */
  hasUser: boolean;
  /** What lies at a path from the root. `undefined` if that cannot be known, as outside the root. */
  lookUp(path: string): PathKind | undefined;
}
