import { type JsonObject, toJson } from "@are-sim/core";
import type { CaseChoice } from "@are-sim/runner";
import type { Flags } from "../arguments/flags.ts";
import type { Found, Perform } from "../host/tasks.ts";

export interface Chosen {
  scenarios: Found[];
  choice: CaseChoice;
}

/** The scenarios and cases that the flags name. `--tag` alone looks among all. */
export async function choose(flags: Flags, perform: Perform): Promise<Chosen> {
  const { scenarioId: ids = [], tag: tags } = flags;
  const files = [...(flags.scenarioFile ?? [])];
  for (const url of flags.hfUrl ?? []) files.push(await (await import("@are-sim/gaia2/file")).downloadAreScenario(url));
  const isSearch = tags !== undefined && ids.length + files.length === 0;
  const scenarios = await perform("select", { ids: isSearch ? ["*"] : ids, files });
  return { scenarios, choice: { ...choiceOf(flags), isSearch } };
}

export function choiceOf(flags: Flags): CaseChoice {
  const ownFlags = toJson({ files: flags.files, noise: flags.noise, a2a_app_prop: flags.a2aAppProp }) as JsonObject;
  const paramSets = (flags.multiKwargs ?? [{}]).map((params) => ({ ...flags.kwargs, ...ownFlags, ...params }));
  return { paramSets, rows: flags.cases, patterns: flags.case, tags: flags.tag };
}
