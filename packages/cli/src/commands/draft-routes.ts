import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { createModel, createRedactor } from "@are-sim/agents";
import { Budget, emptyUsage, SetupError } from "@are-sim/core";
import { countOf, formatSpending, makeFolders, writeUsersFile } from "@are-sim/runner";
import { casesWriterFor, draftCases } from "@are-sim/scenarios/draft-routes";
import type { Flags } from "../arguments/flags.ts";
import { interruptSignal } from "../terminal/interrupt.ts";
import { hideSecrets, oneLine, print, printWarning } from "../terminal/output.ts";
import { shellWord } from "../terminal/shell-word.ts";

export async function draftRoutes(
  file: string,
  flags: Flags & { user?: boolean; policy?: string },
  path: string | undefined,
): Promise<void> {
  const { model: [name, second] = [], provider, endpoint, billing, user, policy } = flags;
  if (name === undefined || second !== undefined)
    throw new SetupError("--draft-routes needs one -m, such as -m claude-code/sonnet");
  const textOf = casesWriterFor(file);
  if (existsSync(file))
    throw new SetupError(`${file} exists, and may hold your edits; name another file, or remove it`);
  const redact = createRedactor(process.env);
  hideSecrets(redact);
  const model = createModel(name, { provider, endpoint, billing });
  makeFolders(dirname(file));

  const budget = new Budget({ maxCostUsd: flags.maxCost, maxUnpricedTokens: flags.maxUnpricedTokens });
  const options = { model, budget, signal: interruptSignal(), onWarning: printWarning };
  const { cases, usage, problem } = await draftCases({ path, user, policy, redact }, options);
  if (cases.length > 0) {
    writeUsersFile(file, redact(textOf(cases, name)));
    print(oneLine(`Wrote ${countOf(cases.length, "model-written case")} to ${file}. Read and correct them first.`));
    const kwargs = path !== undefined || user ? ` --kwargs ${shellWord(JSON.stringify({ path, user }))}` : "";
    print(`Next: are-run -s scenario_claude_routing --cases ${shellWord(file)}${kwargs} -a claude-code`);
  }
  print(formatSpending({ usage, otherUsage: emptyUsage() }));
  if (problem === undefined) return;
  printWarning(`${cases.length > 0 ? "the draft is not whole" : "nothing was written"}: ${problem}`);
  process.exitCode = 3;
}
