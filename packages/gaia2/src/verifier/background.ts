import { ContactsApp } from "@are-sim/apps";
import type { App } from "@are-sim/core";
import { textOf } from "./checkers.ts";
import type { Step } from "./oracle-graph.ts";
import type { Write } from "./writes.ts";

export interface User {
  name: string;
  address: string;
}

/** Empty where no contact is marked as the user. */
export function userIn(apps: readonly App[]): User {
  const contacts = apps.flatMap((app) => (app instanceof ContactsApp ? Object.values(app.state.contacts) : []));
  const user = contacts.find((contact) => contact.is_user);
  return { name: user ? `${user.first_name} ${user.last_name}` : "", address: user?.address ?? "" };
}

export function dayOf({ due }: Step): string {
  return new Date(due * 1000).toUTCString().slice(0, 16);
}

/** What a judge needs to know to read a step's arguments. */
export function backgroundOf(step: Step, writes: readonly Write[], user: User): string {
  const requests = writes.filter(
    (write) => write.type !== "AGENT" && write.tool === "send_message_to_agent" && write.turn <= step.turn,
  );
  return [
    `The day: ${dayOf(step)}`,
    `The user's name: ${user.name || "unknown"}`,
    `The user's address: ${user.address || "unknown"}`,
    ...requests.map(({ args }) => `The user wrote: ${textOf(args.content)}`),
  ].join("\n");
}
