import { markdown, printable } from "@are-sim/core/text";
import { deliveryOf } from "@are-sim/grading";
import { countOf, FORMAT_VERSION, formatCost } from "@are-sim/runner";
import { stringify } from "yaml";
import { cleanMarkdown } from "../cleaning/index.ts";
import { type Attempt, eventsOf, TRACE_PATH } from "../task/attempts.ts";
import { knownAddresses } from "../task/known-addresses.ts";
import type { Account, TaskConclusion } from "./account.ts";

export const TASK_FILE = "task.md";
export const TRANSCRIPT_FILE = "transcript.md";

export function summaryOf({ status, ending, cost_usd, turns }: Account): string {
  return `${status === "done" ? status : `${status} (${ending})`}, ${countOf(turns, "turn")}, cost ${formatCost(cost_usd)}`;
}

/** Returns a function of the records' folder name, which is known only once it has been won. */
export function doneNoteOf(
  account: Account,
  { ending, reason, attempt }: TaskConclusion,
  attempts: readonly Attempt[],
): (stem: string) => string {
  const events = attempt ? eventsOf(attempt) : [];
  const { output } = deliveryOf({ events, shortfalls: [] });
  const { text, removed } = cleanMarkdown(printable(output), { isKnownUrl: knownAddresses(events) });
  // A provider's error may quote the model or a page.
  const why = cleanMarkdown(`**Failed:** ${markdown.inline(reason)}`, { isKnownUrl: () => false }).text;
  const last = attempts.findLast((each) => each.trace.length > 0);
  const files = {
    Task: ending !== "cancelled" && TASK_FILE,
    Transcript: last && TRANSCRIPT_FILE,
    Evidence: last && `${last.name}/${TRACE_PATH}`,
  };
  return (stem) => {
    const links = Object.entries(files).flatMap(([label, file]) =>
      file ? markdown.link(label, `records/${stem}/${file}`) : [],
    );
    const blocks = [
      `---\n${stringify({ version: FORMAT_VERSION, ...account })}---`,
      ending !== "completed" && why,
      removed.length > 0 && `Changed for safety: ${removed.join("; ")}.`,
      links.join(" · "),
      // Last, since an open fence in it would change the meaning of all that follows.
      text,
    ];
    return blocks.filter(Boolean).join("\n\n") + (text.endsWith("\n") ? "" : "\n");
  };
}
