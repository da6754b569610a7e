import type { TaskType } from "./note.ts";
import type { Skill } from "./skills.ts";

const BY_TYPE: Record<TaskType, string> = {
  research:
    "This is a research task. Look in the user's notes and on the web, link the source of each fact that you took from the web, and say what you could not confirm.",
  ops: "This is an operations task. Look and report: say what you saw and what the user should do, and change nothing.",
  code: "This is a coding task. Work in the workspace, run what you write, and say which files you changed and what the runs showed.",
};

/** What the agent is told beside the note. */
export function instructionsFor(type: TaskType, skills: readonly Skill[], isRetry: boolean): string {
  const listed = skills.map(({ name, description }) => `- ${name}: ${description}`);
  return [
    `Today is ${new Date().toISOString().slice(0, 10)}. The user left this task as a note and is away, so no question can be answered: state your assumptions and go on.`,
    "Your reply is stored as a Markdown note. Make it the finished work, not an account of it. If a tool is not set up or is down, say what that kept you from doing.",
    BY_TYPE[type],
    isRetry && type !== "ops"
      ? "An earlier attempt at this task was cut short, and may have left files in the workspace."
      : [],
    listed.length > 0
      ? `Before you start, load each of these skills that fits the task, with Skills__load:\n${listed.join("\n")}`
      : [],
  ]
    .flat()
    .join("\n\n");
}
