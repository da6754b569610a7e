import type { claudeCode } from "are-sim/files";

export const WRITE_TOOLS = ["Write", "Edit", "NotebookEdit"];
export const SHELL_TOOLS = ["Bash", "PowerShell"];
export const WEB_TOOLS = ["WebFetch", "WebSearch"];

/** Which of the wanted tools an agent has. PowerShell is not inherited on macOS or Linux. */
export function toolsHeld(tools: claudeCode.EffectiveTools, wanted: readonly string[]): string[] {
  return wanted.filter((name) =>
    tools.all ? name !== "PowerShell" && !tools.except.includes(name) : tools.only.includes(name),
  );
}

/** Whether the first grant has no tool that the second lacks. */
export function isWithinGrant(narrow: claudeCode.EffectiveTools, wide: claudeCode.EffectiveTools): boolean {
  if (narrow.all) return wide.all && wide.except.every((name) => narrow.except.includes(name));
  return narrow.only.every((name) => (wide.all ? !wide.except.includes(name) : wide.only.includes(name)));
}
