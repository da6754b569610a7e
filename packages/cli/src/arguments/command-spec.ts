import type { Option } from "commander";
import type { Flags, SharedFlag } from "./flags.ts";

export interface CommandSpec {
  description: string;
  argument?: string;
  /** Shared flags by name, and the command's own. */
  flags: (SharedFlag | Option)[];
  examples: string[];
  /** Loads its code only now, so that no command pays for another's start-up. */
  run(flags: Flags, args: string[], parse: (args: readonly string[]) => Flags): Promise<void>;
}
