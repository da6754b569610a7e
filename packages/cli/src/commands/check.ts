import { Budget, type EpisodeResult, SetupError } from "@are-sim/core";
import {
  checkValidator,
  countOf,
  createJudge,
  createRedactor,
  inScenario,
  locate,
  prepareCases,
  type ValidatorCheck,
} from "@are-sim/runner";
import type { Flags } from "../arguments/flags.ts";
import { settingsOf } from "../arguments/settings.ts";
import { discoverScenarios } from "../scenarios/discover.ts";
import { selectScenarios } from "../scenarios/select.ts";
import { oneLine, paint, print, printJson, printWarning } from "../terminal/output.ts";
import { runContext } from "../terminal/run-context.ts";

export async function check(flags: Flags, givenIds: string[]): Promise<void> {
  const { signal, env } = runContext(flags);
  const ids = [...givenIds, ...(flags.scenarioId ?? [])];
  const scenarios =
    ids.length > 0 || flags.scenarioFile ? await selectScenarios(ids, flags.scenarioFile) : await discoverScenarios();
  if (scenarios.length === 0)
    throw new SetupError("./scenarios holds no scenario; name one with -s or --scenario-file");
  const shared = {
    seed: flags.seed,
    judge: createJudge(settingsOf(flags), env),
    budget: new Budget(),
    locatesEvents: true,
    signal,
    onWarning: printWarning,
  };

  const checks = [];
  for (const { scenario, testCase, inputs } of await prepareCases(scenarios, [flags.kwargs ?? {}], {
    redact: createRedactor(env),
    warn: printWarning,
    signal,
  })) {
    const { source, params } = testCase;
    const found = await checkValidator(scenario, { ...shared, params, inputs }).catch((error) => {
      throw inScenario(error, source);
    });
    const [oracle, idle] = [found.oracle, found.idle].map((result) => brief(result, source.file)) as [Brief, Brief];
    const survivors = found.mutants.filter(({ result }) => result.status === "pass").map(({ dropped }) => dropped);
    checks.push({
      scenario: source.id,
      oracle,
      idle,
      mutants: found.mutants.length,
      survivors,
      hiddenToolsUsed: found.hiddenToolsUsed,
    });
    process.exitCode = Math.max(Number(process.exitCode ?? 0), exitCodeOf(oracle, "pass"), exitCodeOf(idle, "fail"));
    if (!flags.json) show(source.id, oracle, idle, found);
  }
  if (flags.json) printJson({ version: 1, checks });
}

type Brief = Pick<EpisodeResult, "status" | "rationale">;

function brief({ status, rationale, cause }: EpisodeResult, file: string | undefined): Brief {
  return { status, rationale: rationale + (status === "error" ? locate(cause, file) : "") };
}

function exitCodeOf({ status }: Brief, expected: "pass" | "fail"): number {
  return status === expected ? 0 : status === "incomplete" ? 3 : 1;
}

function show(id: string, oracle: Brief, idle: Brief, { mutants, writes, hiddenToolsUsed }: ValidatorCheck): void {
  const line = (style: "green" | "red" | "yellow", mark: string, text: string): void =>
    print(`  ${paint(style, mark.padEnd(9))}${oneLine(text)}`);
  print(paint("bold", oneLine(id)));
  for (const [who, result, expected] of [
    ["the oracle", oracle, "pass"],
    ["an agent that does nothing", idle, "fail"],
  ] as const) {
    if (result.status === expected) line("green", "ok", `${who} ${expected === "pass" ? "passes" : "fails"}`);
    else line("red", "wrong", `${who} must ${expected}, but its status is ${result.status}: ${result.rationale}`);
  }
  for (const name of hiddenToolsUsed) line("yellow", "unfair", `the oracle calls ${name}, which no agent can`);
  const uncaught = mutants.filter(({ result }) => result.status !== "fail");
  for (const { dropped, result } of uncaught) {
    const call = `${dropped.app}__${dropped.tool} ${oneLine(JSON.stringify(dropped.args), 100)} (${dropped.id})`;
    if (result.status === "pass") line("yellow", "survivor", `the oracle still passes without ${call}`);
    else line("yellow", "unclear", `without ${call}, there is no verdict: ${result.rationale}`);
  }
  if (mutants.length > 0 && uncaught.length === 0) {
    const which =
      mutants.length < writes
        ? `the first ${mutants.length} of its ${writes} writes`
        : `its ${countOf(writes, "write")}`;
    line("green", "ok", `the oracle fails without ${writes === 1 ? "" : "any one of "}${which}`);
  }
}
