import fc from "fast-check";
import { expect, test } from "vitest";
import { CalendarV2, ContactsApp, Mail, MessagingAppV2, Shopping } from "./index.ts";
import { chatsOf } from "./test-support/filled-apps.ts";

// Few pieces, so that queries often match. Some change their length or their letter in lower case.
const PIECES = ["ren", "T", "Rent", "al", " ", "\n", "İ", "ΟΣ", "家賃の", "😀"];
const phrase = fc.array(fc.constantFrom(...PIECES), { maxLength: 4 }).map((pieces) => pieces.join(""));
const holds = (query, ...texts) => texts.some((text) => text?.toLowerCase().includes(query.toLowerCase()));
const pick = (items, n) => items[n % items.length];
const anyKey = (record, n) => pick(Object.keys(record), n);
const whereKeys = (record, fits) => Object.keys(record).filter((id) => fits(record[id]));
const whereValues = (record, fits) => Object.values(record).filter(fits);
const someone = (n) => pick(["+2", "+3", "+4"], n);
const inbox = (state) => state.folders.INBOX.emails;
const letter = (email_id, subject, timestamp) => ({ email_id, sender: "a@b", subject, timestamp });

/** What code can do to a record by id, given a state that it may have held for long. */
const recordEdits = (name, field) => [
  (state, text, n) => Object.assign(pick(Object.values(state[name]), n) ?? {}, { [field]: text }),
  (state, _, n) => delete state[name][anyKey(state[name], n)],
  (state, _, n) =>
    Object.values(state[name]).length && Object.assign(state[name], { [n]: Object.values(state[name])[0] }),
  (state) => Object.assign(state, { [name]: Object.fromEntries(Object.entries(state[name]).reverse()) }),
];

/** `tools` and `edits` change an app. `found` asks it, and `expected` works the same out from a copy of its state. */
const APPS = [
  {
    App: Mail,
    start: {
      folders: { INBOX: { emails: [letter("x", "Rent", 1), letter("y", "rental", 9e9), letter("x", "T", 5)] } },
    },
    tools: [
      (app, subject) => app.sendEmailToUserOnly({ sender: "a@b", subject }),
      (app, content, n) =>
        app.createAndAddEmailWithTime({ sender: "a@b", content, email_time: `2024-01-0${1 + (n % 3)} 00:00:00` }),
      (app, _, n, state) => app.deleteEmail({ email_id: pick(inbox(state), n)?.email_id ?? "" }),
      (app, _, n, state) =>
        app.moveEmail({ email_id: pick(inbox(state), n)?.email_id ?? "", dest_folder_name: "INBOX" }),
    ],
    edits: [
      (state, subject, n) => Object.assign(pick(inbox(state), n) ?? {}, { subject, timestamp: n }),
      (state, text, n) => pick(inbox(state), n)?.recipients.push(`${text}@b`),
      (state, _, n) => inbox(state).length && inbox(state).push(pick(inbox(state), n)),
      (state, _, n) => inbox(state).splice(n % 3, 1),
      (state) => Object.assign(state.folders.INBOX, { emails: inbox(state).toReversed() }),
    ],
    found: (app, query) => app.searchEmails({ query }),
    expected: (state, query) =>
      inbox(state)
        .filter((email) => holds(query, email.sender, email.subject, email.content, ...email.recipients))
        .map((email) => ({ ...email, attachments: [] })),
  },
  {
    App: CalendarV2,
    start: {},
    tools: [
      (app, title) => app.addCalendarEvent({ title, tag: title, attendees: [title.slice(1)] }),
      (app, tag, n, { events }) => app.editCalendarEvent({ event_id: anyKey(events, n) ?? "", tag, location: tag }),
      (app, _, n, { events }) => app.deleteCalendarEvent({ event_id: anyKey(events, n) ?? "" }),
    ],
    edits: [...recordEdits("events", "tag"), ...recordEdits("events", "description")],
    found: (app, query) => [...app.searchEvents({ query }), ...app.getCalendarEventsByTag({ tag: query })],
    expected: ({ events }, query) => [
      ...whereValues(events, (event) =>
        holds(query, event.title, event.description, event.location, ...event.attendees),
      ),
      ...whereValues(events, ({ tag }) => tag === query),
    ],
  },
  {
    App: ContactsApp,
    start: {},
    tools: [
      (app, first_name, n) => app.addNewContact({ first_name, last_name: pick(PIECES, n) }),
      (app, phone, n, { contacts }) => app.editContact({ contact_id: anyKey(contacts, n) ?? "", updates: { phone } }),
      (app, _, n, { contacts }) => app.deleteContact({ contact_id: anyKey(contacts, n) ?? "" }),
    ],
    edits: recordEdits("contacts", "last_name"),
    found: (app, query) => app.searchContacts({ query }),
    expected: ({ contacts }, query) =>
      whereValues(contacts, ({ first_name: a, last_name: b, phone }) => holds(query, `${a} ${b}`, `${b} ${a}`, phone)),
  },
  {
    App: MessagingAppV2,
    start: chatsOf({ "+1": "Me", "+2": "Two", "+3": "Three", "+4": "Four" }, []),
    tools: [
      (app, content, n) => app.sendMessage({ user_id: someone(n), content }),
      (app, title) => app.changeConversationTitle({ conversation_id: "flat", title }),
      (app, content) => app.addMessage({ conversation_id: "flat", sender_id: "+1", content }),
      (app, _, n) => app.addParticipantToConversation({ conversation_id: "flat", user_id: someone(n) }),
      (app, _, n) => app.removeParticipantFromConversation({ conversation_id: "flat", user_id: someone(n) }),
    ],
    edits: [
      ...recordEdits("conversations", "title"),
      ({ conversations }, content) => Object.assign(conversations.flat?.messages[0] ?? {}, { content }),
      ({ conversations }, _, n) => conversations.flat?.participant_ids.splice(1, 2, someone(n)),
    ],
    found: (app, query) => [...app.search({ query }), ...app.getExistingConversationIds({ user_ids: ["+2"] })],
    expected: ({ conversations }, query) => [
      ...whereKeys(conversations, ({ title, messages }) =>
        holds(query, title, "+1", ...messages.map((m) => m.content)),
      ),
      ...whereKeys(conversations, ({ participant_ids }) => participant_ids.toSorted().join() === "+1,+2"),
    ],
  },
  {
    App: Shopping,
    start: {},
    tools: [
      (app, name) => app.addProduct({ name }),
      (app, code, n, { products }) => {
        const item_id = app.addItemToProduct({ product_id: anyKey(products, n) ?? "", price: 1 });
        app.addDiscountCode({ item_id, discount_code: { [code]: 5 } });
      },
    ],
    edits: [
      ...recordEdits("products", "name"),
      ({ discount_codes: all }, code, n) => Object.assign(all[anyKey(all, n)] ?? {}, { [code]: 5 }),
    ],
    found: (app, query) => [
      ...app.searchProduct({ product_name: query, limit: 100 }),
      ...Object.keys(app.getDiscountCodeInfo({ discount_code: query })),
    ],
    expected: ({ products, discount_codes }, query) => [
      ...whereValues(products, ({ name }) => holds(query, name)),
      ...whereKeys(discount_codes, (codes) => query in codes),
    ],
  },
];

test.each(APPS)("$App.name finds what a pass over its state finds, whoever changed it", (subject) => {
  const { App, start, tools, edits, found, expected } = subject;
  const actor = fc.constantFrom(...Array(24).fill("tool"), "edit", "edit", "edit", "load", "assign");
  const step = fc.record({
    actor,
    which: fc.nat(),
    text: phrase,
    n: fc.nat(50),
    query: fc.option(phrase, { freq: 3 }),
  });
  let hits = 0;
  const property = fc.property(fc.array(step, { minLength: 40, maxLength: 40 }), fc.nat(60), (steps, firstEdit) => {
    const app = new App().loadState(start);
    let held;
    for (const [at, { actor, which, text, n, query }] of steps.entries()) {
      if (actor === "load") {
        app.loadState(app.saveState());
        held = undefined;
      } else if (actor === "tool" || at < firstEdit) {
        try {
          pick(tools, which)(app, text, n, app.saveState());
        } catch (error) {
          expect(error.message).toMatch(/no \w+ with the id|already|is not in the conversation/);
        }
      } else if (actor === "assign") {
        held = app.saveState();
        app.state = held;
      } else {
        held ??= app.state;
        pick(edits, which)(held, text, n);
      }
      if (query === null) continue;
      const wanted = expected(app.saveState(), query);
      expect(found(app, query)).toEqual(wanted);
      if (query.length > 2) hits += wanted.length;
    }
  });
  fc.assert(property, { seed: 5, numRuns: 100 });
  expect(hits).toBeGreaterThan(100);
});

test("the state is plain data, which structuredClone takes", () => {
  const mail = new Mail().loadState(APPS[0].start);
  mail.searchEmails({ query: "rent" });
  expect(structuredClone(mail.state)).toEqual(mail.saveState());
});
