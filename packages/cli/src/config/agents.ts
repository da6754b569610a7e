import { unknownAgent } from "@are-sim/agents";
import { globTest, isSelfEvident, type NamedAgent, namedAgent } from "@are-sim/runner";
import { BUILT_IN_SCENARIOS } from "@are-sim/scenarios";
import type { Flags } from "../arguments/flags.ts";
import type { Perform } from "../host/tasks.ts";
import { findConfig } from "./find-config.ts";

/** What `-a` names. The config is loaded only for a name that nothing else explains. */
export async function agentsOf(flags: Flags, perform: Perform): Promise<NamedAgent[] | undefined> {
  const { agent: names, config } = flags;
  if (!names) return undefined;
  const path = names.every(isSelfEvident) ? undefined : findConfig(config, await examinedBy(flags));
  const { agents = [] } = path === undefined ? {} : await perform("config", path);
  return names.map((name) => {
    if (isSelfEvident(name)) return namedAgent(name, name, ".", () => "");
    const found = agents.find((each) => each.name === name);
    if (found) return found;
    throw unknownAgent(
      name,
      agents.map((each) => each.name),
    );
  });
}

/** The folders that the chosen built-in scenarios look into. */
export async function examinedBy({
  scenarioId,
  scenarioFile,
  tag,
  kwargs,
  multiKwargs = [{}],
  cases,
}: Flags): Promise<string[]> {
  const tests = (scenarioId ?? (tag && !scenarioFile ? ["*"] : [])).map(globTest);
  const folders: string[] = [];
  for (const [id, { examines, mustBeNamed }] of BUILT_IN_SCENARIOS) {
    const isChosen = (matches: (id: string) => boolean): boolean =>
      matches(id) && (!mustBeNamed || [...BUILT_IN_SCENARIOS.keys()].filter(matches).length === 1);
    if (!examines || !tests.some(isChosen)) continue;
    // A dataset's rows could name any folder.
    if (cases !== undefined) folders.push(".");
    for (const params of multiKwargs) folders.push(...(await examines({ ...kwargs, ...params })));
  }
  return folders;
}
