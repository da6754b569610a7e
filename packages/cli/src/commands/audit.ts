import { SetupError } from "@are-sim/core/errors";
import { type AuditOptions, runAudit } from "@are-sim/scenarios/audit";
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

export type AuditFlags = Omit<AuditOptions, "path"> & { json?: boolean; all?: boolean };

/** For a log, which has no width of its own. */
const COLUMNS = 120;
const COLOURS = { FAIL: "red", WARN: "yellow", PASS: "green", "[high]": "red", "[medium]": "yellow" } as const;

export async function audit(flags: AuditFlags, path: string | undefined): Promise<void> {
  const { dismiss, fix, patch, json, all = false } = flags;
  if (dismiss !== undefined && !fix && patch === undefined)
    throw new SetupError("--dismiss needs --fix to change the policy, or --patch FILE to write that as a patch");
  const format = json ? "json" : flags.format;
  const screen = { columns: process.stdout.columns || COLUMNS, showsAll: all, command: commandOf(flags, path) };
  const messages = { warn: printWarning, tell: (message: string) => printProgress(oneLine(message)) };
  const output = await runAudit({ ...flags, path, format }, screen, messages);
  for (const line of output.annotations ?? []) printWorkflowCommand(line);
  if (output.json) printJson(output.json);
  if (output.text) print(output.text.replace(/^(?:FAIL|WARN|PASS|\[high\]|\[medium\])/gm, coloured));
  process.exitCode = Number(output.fails);
}

function coloured(word: string): string {
  return paint(COLOURS[word as keyof typeof COLOURS], word);
}

/** With the flags that choose what is audited and what fails. */
function commandOf({ user, since, failOn, maxContext, policy }: AuditFlags, path: string | undefined): string {
  const valued = Object.entries({ since, "fail-on": failOn, "max-context": maxContext, policy }).flatMap(
    ([name, value]) => (value === undefined ? [] : `--${name} ${shellWord(String(value))}`),
  );
  return ["are audit", path && shellWord(path), user && "--user", ...valued].filter(Boolean).join(" ");
}
