import { App, tool, z } from "are-sim";

export interface Mail {
  from: string;
  subject: string;
  body: string;
}

/** Just enough email for the built-in scenarios. */
export class Mailbox extends App {
  readonly inbox: Mail[] = [];
  readonly sent: { to: string; body: string; time: number }[] = [];

  @tool({
    description: "Deliver an email.",
    operation: "write",
    hidden: true,
    input: z.object({ from: z.string(), subject: z.string(), body: z.string() }),
    notify: ({ from }) => `New email from ${from}.`,
  })
  deliver(mail: Mail): void {
    this.inbox.push(mail);
  }

  @tool({ description: "Read every email in the inbox.", operation: "read" })
  readInbox(): Mail[] {
    return this.inbox;
  }

  @tool({ description: "Send an email.", operation: "write", input: z.object({ to: z.email(), body: z.string() }) })
  send({ to, body }: { to: string; body: string }): void {
    this.sent.push({ to: to.toLowerCase(), body, time: this.world.now });
  }
}
