import type { Email } from "./email-schemas.ts";

/** Finds and files the emails of one folder, newest first. */
export class Folder {
  /** Absent where an id may stand for two emails, since their order then decides. */
  #byId: Map<string, Email> | undefined;
  #isSorted = false;

  constructor(readonly emails: Email[]) {}

  /** For a folder that only this object will change. */
  indexed(): this {
    const byId = new Map(this.emails.map((email) => [email.email_id, email]));
    if (byId.size === this.emails.length) this.#byId = byId;
    return this;
  }

  withId(id: string): Email[] {
    if (!this.#byId) return this.emails.filter(({ email_id }) => email_id === id);
    const email = this.#byId.get(id);
    return email ? [email] : [];
  }

  add(email: Email): string {
    const { emails } = this;
    // A loaded state may be in any order, and an author may have changed it.
    this.#isSorted ||= emails.every(({ timestamp }, at) => at === 0 || timestamp <= this.#timeAt(at - 1));
    if (!this.#isSorted) emails.sort((a, b) => b.timestamp - a.timestamp);
    let place = 0;
    for (let end = emails.length; place < end; ) {
      const middle = (place + end) >> 1;
      if (this.#timeAt(middle) >= email.timestamp) place = middle + 1;
      else end = middle;
    }
    emails.splice(place, 0, email);
    if (this.#byId?.has(email.email_id)) this.#byId = undefined;
    this.#byId?.set(email.email_id, email);
    return email.email_id;
  }

  remove(email: Email): void {
    this.emails.splice(this.emails.indexOf(email), 1);
    this.#byId?.delete(email.email_id);
  }

  #timeAt(place: number): number {
    return (this.emails[place] as Email).timestamp;
  }
}
