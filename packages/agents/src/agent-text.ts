import type { CallOutcome, Notification } from "@are-sim/core";

/** What a model reads for a tool call. Text stays as it is. */
export function outcomeText({ result, error }: CallOutcome): string {
  if (error !== undefined) return error;
  if (result === null || result === undefined) return "Done.";
  return typeof result === "string" ? result || "(empty)" : JSON.stringify(result);
}

/** What a model reads for the user's messages and the world's notices. */
export function notificationsText(notifications: readonly Notification[]): string {
  return notifications.map(({ kind, text }) => (kind === "user" ? text : `[Notification] ${text}`)).join("\n\n");
}
