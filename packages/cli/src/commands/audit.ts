import { SetupError } from "@are-sim/core/errors";
import { type AuditOptions, runAudit } from "@are-sim/scenarios/audit";
import type { Flags } from "../arguments/flags.ts";
import {
  oneLine,
  paint,
  print,
  printJson,
  printProgress,
  printWarning,
  printWorkflowCommand,
} from "../terminal/output.ts";
import { shellWord } from "../terminal/shell-word.ts";

export type AuditFlags = Omit<AuditOptions, "path" | "askModel"> & Flags & { all?: boolean };

/** For a log, which has no width of its own. */
const COLUMNS = 120;
const COLOURS = { FAIL: "red", WARN: "yellow", PASS: "green", "[high]": "red", "[medium]": "yellow" } as const;

export async function audit(flags: AuditFlags, path: string | undefined): Promise<void> {
  const { dismiss, fix, patch, json, all = false } = flags;
  if (dismiss !== undefined && !fix && patch === undefined)
    throw new SetupError("--dismiss needs --fix to change the policy, or --patch FILE to write that as a patch");
  const hasModel = flags.model !== undefined || flags.agent !== undefined;
  if (flags.gateModel && !hasModel) throw new SetupError("--gate-model needs a model: add -m MODEL or -a claude-code");
  const askModel = hasModel ? async () => (await import("./audit-by-model.ts")).askModel(flags, path) : undefined;
  const format = json ? "json" : flags.format;
  const screen = { columns: process.stdout.columns || COLUMNS, showsAll: all, command: commandOf(flags, path) };
  const messages = { warn: printWarning, tell: (message: string) => printProgress(oneLine(message)) };
  const output = await runAudit({ ...flags, path, format, askModel }, screen, messages);
  for (const line of output.annotations ?? []) printWorkflowCommand(line);
  if (output.json) printJson(output.json);
  if (output.text) print(output.text.replace(/^(?:FAIL|WARN|PASS|\[high\]|\[medium\])/gm, coloured));
  process.exitCode = output.fails ? 1 : output.isUnfinished ? 3 : 0;
}

function coloured(word: string): string {
  return paint(COLOURS[word as keyof typeof COLOURS], word);
}

/** With the flags that choose what is audited and what fails. */
function commandOf(flags: AuditFlags, path: string | undefined): string {
  const { user, since, failOn, maxContext, policy, provider, endpoint, gateModel } = flags;
  const asked = { model: flags.model?.[0], agent: flags.agent?.[0], provider, endpoint };
  const valued = Object.entries({ since, "fail-on": failOn, "max-context": maxContext, policy, ...asked }).flatMap(
    ([name, value]) => (value === undefined ? [] : `--${name} ${shellWord(String(value))}`),
  );
  return ["are audit", path && shellWord(path), user && "--user", ...valued, gateModel && "--gate-model"]
    .filter(Boolean)
    .join(" ");
}
