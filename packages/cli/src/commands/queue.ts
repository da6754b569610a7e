import { createRedactor, type Env } from "@are-sim/agents";
import { diagnoseQueue, placesOf, previewQueue, Queue, summaryOf, withSecrets } from "@are-sim/queue";
import { countOf, formatCost } from "@are-sim/runner";
import { TASK_DEFAULTS } from "../arguments/defaults.ts";
import type { Flags } from "../arguments/flags.ts";
import { taskSettingsOf } from "../arguments/task-settings.ts";
import { commandContext } from "../host/context.ts";
import { showDiagnoses } from "../terminal/diagnoses.ts";
import { interruptSignal } from "../terminal/interrupt.ts";
import { hideSecrets, oneLine, paint, print, printError, printProgress } from "../terminal/output.ts";
import { shellWord } from "../terminal/shell-word.ts";

export async function run(flags: Flags): Promise<void> {
  if (flags.dryRun) return preview(flags);
  const statuses: string[] = [];
  const queue = await open(flags, (status) => statuses.push(status));
  const hold = await queue.drain(flags.task);
  if (hold) printError(`stopped early, and what is not done stays in the queue: ${hold}`);
  else if (statuses.length === 0) print(`No note is waiting in ${oneLine(queue.places.queue)}`);
  if (statuses.length > 0) printProgress(`To see each step: are view ${shellWord(queue.places.done)}`);
  process.exitCode ??= hold ? 3 : statuses.includes("failed") ? 1 : 0;
}

export async function watch(flags: Flags): Promise<void> {
  const queue = await open(flags);
  await queue.watch(() => printProgress(`Watching ${oneLine(queue.places.queue)}`));
}

export async function doctor(flags: Flags): Promise<void> {
  hideSecrets(createRedactor(process.env));
  showDiagnoses(await diagnoseQueue(taskSettingsOf(flags, TASK_DEFAULTS), process.env));
}

async function preview(flags: Flags): Promise<void> {
  const settings = taskSettingsOf(flags, TASK_DEFAULTS);
  const { maxCostUsd, timeoutSeconds } = settings.limits;
  const env = await unlockedEnv();
  const previews = previewQueue(settings, env, flags.task);
  for (const each of previews) {
    print(paint("bold", oneLine(each.name)));
    if (each.problem !== undefined) print(`  ${oneLine(each.problem)}`);
    else {
      const limits = `at most ${formatCost(maxCostUsd)} and ${timeoutSeconds} s`;
      print(oneLine(`  ${each.type}, on ${each.model}, ${limits}, skills: ${each.skills.join(", ") || "none"}`));
      print(`  ${oneLine(each.prompt, 200)}`);
    }
  }
  const where = flags.task === undefined ? ` in ${oneLine(placesOf(env).queue)}` : "";
  print(`${countOf(previews.length, "note")}${where}. Nothing was run.`);
}

async function unlockedEnv(): Promise<Env> {
  const env = await withSecrets(process.env);
  hideSecrets(createRedactor(env));
  return env;
}

async function open(flags: Flags, onStatus = (_status: string): unknown => undefined): Promise<Queue> {
  const env = await unlockedEnv();
  return new Queue(
    {
      settings: taskSettingsOf(flags, TASK_DEFAULTS),
      settleSeconds: flags.settle ?? TASK_DEFAULTS.settle,
      onStart: (name, { type }, model) => printProgress(oneLine(`${name}: started (${type}, ${model})`)),
      onFinish(name, { path, account, reason }) {
        onStatus(account.status);
        print(
          `${oneLine(name)}: ${paint(account.status === "done" ? "green" : "red", summaryOf(account))}, in ${oneLine(path)}`,
        );
        if (reason) print(`  ${oneLine(reason, 400)}`);
      },
    },
    commandContext(interruptSignal(), { env }),
  );
}
