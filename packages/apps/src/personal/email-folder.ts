import { Collection } from "../collection.ts";
import type { Store } from "../store.ts";
import type { Email, EmailState } from "./email-schemas.ts";

/** The emails of one folder, newest first. Each is its own id here, since an `email_id` may stand for two. */
export class Folder extends Collection<Email, Email> {
  #isSorted = false;

  constructor(
    protected override readonly store: Store<EmailState>,
    private readonly name: keyof EmailState["folders"],
  ) {
    super(store);
  }

  get emails(): Email[] {
    return this.store.state.folders[this.name].emails;
  }

  get(email: Email): Email {
    return email;
  }

  add(email: Email): string {
    const { emails } = this;
    // A loaded state may be in any order, and an author may have changed it.
    if (!this.#staysSorted) emails.sort(newestFirst);
    this.#isSorted = true;
    let place = 0;
    for (let end = emails.length; place < end; ) {
      const middle = (place + end) >> 1;
      if ((emails[middle] as Email).timestamp >= email.timestamp) place = middle + 1;
      else end = middle;
    }
    emails.splice(place, 0, email);
    for (const index of this.indexes.values()) index.noteWritten(email);
    return email.email_id;
  }

  remove(email: Email): void {
    this.emails.splice(this.emails.indexOf(email), 1);
    for (const index of this.indexes.values()) index.noteDeleted(email);
  }

  protected ids(): Email[] {
    return this.emails;
  }

  /** An index puts a new email last, whatever its time. */
  protected override inOrder(found: Email[]): Email[] {
    return this.#staysSorted ? found.sort(newestFirst) : found;
  }

  get #staysSorted(): boolean {
    return this.#isSorted && !this.store.isLent;
  }
}

function newestFirst(a: Email, b: Email): number {
  return b.timestamp - a.timestamp;
}
