import { learnSecrets } from "@are-sim/agents";

export type Variables = Record<string, string>;

/** Gives what has been set in this process's environment since it was last called, as by a module that loads `.env`. */
export function watchVariables(): () => Variables {
  let known = { ...process.env };
  return () => {
    const before = known;
    known = { ...process.env };
    return Object.fromEntries(Object.entries(known).filter(([name, value]) => value !== before[name])) as Variables;
  };
}

/** A key that a user's code has loaded serves the whole command, and is hidden wherever the command's own are. */
export function adoptVariables(variables: Variables): void {
  Object.assign(process.env, variables);
  learnSecrets(variables);
}
