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
