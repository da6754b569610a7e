import { SandboxLocalFileSystem } from "@are-sim/core";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { play, START_TIME } from "../test-support/play.ts";
import { CalendarV2, Contacts, Mail, MessagingAppV2, ReminderApp } from "./index.ts";

const LANDLORD = "landlord@flats.example";
const chats = () =>
  new MessagingAppV2("Chats").loadState({
    current_user_id: "me",
    id_to_name: { me: "The User", landlord: "The Landlord" },
  });

describe("notifications", () => {
  test.each([
    ["low", 0],
    ["medium", 3],
    ["high", 3],
  ])("at verbosity %s the agent gets %i, and none for set-up or its own calls", async (verbosity, count) => {
    const [mail, chat, calendar] = [new Mail(), chats(), new CalendarV2()];
    for (const app of [mail, chat, calendar]) app.verbosity = verbosity;
    const conversation_id = chat.sendMessage({ user_id: "landlord" });
    mail.createAndAddEmail({ sender: "old@flats.example" });
    const texts = [];
    await play([mail, chat, calendar], {
      flow: (flow) => {
        flow.env(mail).sendEmailToUserOnly({ sender: LANDLORD });
        flow.env(chat).createAndAddMessage({ conversation_id, sender_id: "landlord", content: "Hello" });
        flow.env(calendar).addCalendarEventByAttendee({ who_add: "The Plumber" });
      },
      agent: async (agent) => {
        await agent.call("Mail__send_email", { recipients: [LANDLORD] });
        texts.push(...agent.takeNotifications().map(({ text }) => text));
      },
    });
    expect(texts).toEqual(
      [LANDLORD, conversation_id, "The Plumber"].slice(0, count).map((part) => expect.stringContaining(part)),
    );
  });
});

describe("attachments", () => {
  test("any bytes go through the file app and come back, and are not shown to the model", async () => {
    await fc.assert(
      fc.asyncProperty(fc.uint8Array(), async (content) => {
        const [files, mail, chat] = [new SandboxLocalFileSystem(), new Mail(), chats()];
        files.writeFile({ path: "Documents/lease.pdf", content });
        await play([files, mail, chat], {});
        const email_id = mail.sendEmail({ attachment_paths: ["/Documents/lease.pdf"] });
        const conversation_id = chat.sendMessage({ user_id: "landlord", attachment_path: "Documents/lease.pdf" });
        const [message] = chat.readConversation({ conversation_id }).messages;
        expect(message).not.toHaveProperty("attachment");
        expect(mail.getEmailById({ email_id, folder_name: "SENT" }).attachments).toEqual(["lease.pdf"]);
        mail.downloadAttachments({ email_id, folder_name: "SENT" });
        chat.downloadAttachment({ conversation_id, message_id: message.message_id, download_path: "Chat" });
        for (const path of ["Downloads/lease.pdf", "Chat/lease.pdf"])
          expect([...files.bytesOf(path)]).toEqual([...content]);
      }),
      { seed: 1, numRuns: 10 },
    );
  });

  test("a name cannot lead out of the download folder", async () => {
    const email = { email_id: "e", sender: LANDLORD, attachments: { "../Documents/lease.txt": "aGk=" } };
    const mail = new Mail().loadState({ folders: { INBOX: { emails: [email] } } });
    await play([new SandboxLocalFileSystem(), mail], {});
    expect(mail.downloadAttachments({ email_id: "e" })).toEqual(["Downloads/lease.txt"]);
  });

  test("without a file app, nothing is sent", () => {
    const mail = new Mail();
    expect(() => mail.sendEmail({ attachment_paths: ["lease.pdf"] })).toThrow("need a file app");
    expect(mail.state.folders.SENT.emails).toEqual([]);
  });
});

describe("reminders", () => {
  const daily = { title: "Rent", description: "", due_datetime: "2024-10-15 08:00:00", repetition_unit: "day" };

  test("wake a waiting agent at each repeat, until they are deleted", async () => {
    const wakes = [];
    await play([new ReminderApp()], {
      agent: async (agent) => {
        const { result: reminder_id } = await agent.call("ReminderApp__add_reminder", daily);
        wakes.push(await agent.wait(), await agent.wait());
        await agent.call("ReminderApp__delete_reminder", { reminder_id });
        wakes.push(await agent.wait());
      },
    });
    expect(wakes.map((notices) => notices.map(({ time }) => time - START_TIME))).toEqual([[3600], [90_000], []]);
  });

  test("that were loaded ring once, at the start if they are overdue", async () => {
    const reminders = {
      late: { title: "Late", due_datetime: "2024-10-01 00:00:00" },
      soon: { title: "Soon", due_datetime: "2024-10-15 07:00:30" },
    };
    const wakes = [];
    await play([new ReminderApp().loadState({ reminders })], {
      agent: async (agent) =>
        void wakes.push(...(await agent.wait()), ...(await agent.wait()), ...(await agent.wait())),
    });
    expect(wakes).toMatchObject([
      { time: START_TIME, text: expect.stringContaining("Late") },
      { time: START_TIME + 30, text: expect.stringContaining("Soon") },
    ]);
  });

  test("of the 31st fall on the last day of a short month", () => {
    const app = new ReminderApp();
    app.addReminder({ ...daily, due_datetime: "1970-01-31 09:00:00", repetition_unit: "month" });
    expect(app.getAllReminders().map(({ due_datetime }) => due_datetime.slice(5, 10))).toEqual(["01-31", "02-28"]);
  });
});

test("null in a stored text or list means none", () => {
  const emails = [{ email_id: "e", sender: LANDLORD, subject: null, content: null, cc: null, attachments: null }];
  const mail = new Mail().loadState({ folders: { INBOX: { emails } } });
  expect(mail.getEmailById({ email_id: "e" })).toMatchObject({ subject: "", content: "", cc: [], attachments: [] });
  const calendar = new CalendarV2().loadState({
    events: { visit: { start_datetime: 1, end_datetime: 2, attendees: null } },
  });
  expect(calendar.getCalendarEvent({ event_id: "visit" }).attendees).toEqual([]);
});

describe("bad input", () => {
  test("a refused edit changes nothing", () => {
    const [contacts, calendar] = [new Contacts(), new CalendarV2()];
    const contact_id = contacts.addNewContact({ first_name: "The", last_name: "Landlord" });
    const event_id = calendar.addCalendarEvent({});
    const before = [contacts.saveState(), calendar.saveState()];
    expect(() => contacts.editContact({ contact_id, updates: { job: "Baker", height: 2 } })).toThrow("height");
    expect(() => calendar.editCalendarEvent({ event_id, title: "New", start_datetime: "2030-01-01 00:00:00" })).toThrow(
      "after the end",
    );
    expect([contacts.saveState(), calendar.saveState()]).toEqual(before);
  });

  test.each([
    [CalendarV2, { events: { visit: { start_datetime: 2, end_datetime: 1 } } }, "events.visit"],
    [CalendarV2, { events: { visit: { start_datetime: 2, end_datetime: 1e20 } } }, "events.visit.end_datetime"],
    [Mail, { folders: { SPAM: {} } }, "SPAM"],
    [Contacts, { contacts: { landlord: { age: "old" } } }, "contacts.landlord.age"],
    [ReminderApp, { reminders: { rent: { title: "Rent", due_datetime: "2024-02-30 00:00:00" } } }, "rent.due_datetime"],
  ])("a wrong state is refused with its place (%#)", (App, state, place) => {
    expect(() => new App().loadState(state)).toThrow(place);
  });

  test("a thread that is its own parent is refused", () => {
    const emails = [{ email_id: "e", parent_id: "e", sender: "user@mail.example" }];
    const mail = new Mail().loadState({ folders: { INBOX: { emails } } });
    expect(() => mail.replyToEmail({ email_id: "e" })).toThrow("breaks off");
  });

  test("a pattern that would backtrack for ever is answered", () => {
    const chat = chats();
    chat.sendMessage({ user_id: "landlord", content: `${"x".repeat(200)}!` });
    expect(chat.regexSearch({ query: "(x+)+$" })).toEqual([]);
  });
});

test("filing an email leaves a folder newest first, with ties in the order they came", () => {
  const seconds = fc.integer({ min: 0, max: 4 });
  const filing = fc.property(fc.array(seconds), fc.array(seconds, { minLength: 1 }), (loaded, added) => {
    const emails = loaded.map((timestamp, place) => ({ sender: LANDLORD, email_id: `old-${place}`, timestamp }));
    const mail = new Mail().loadState({ folders: { INBOX: { emails } } });
    for (const timestamp of added) {
      const email_id = mail.createAndAddEmailWithTime({
        sender: LANDLORD,
        email_time: `1970-01-01 00:00:0${timestamp}`,
      });
      emails.push({ sender: LANDLORD, email_id, timestamp });
    }
    expect(mail.listEmails({ limit: 100 }).emails).toMatchObject(emails.sort((a, b) => b.timestamp - a.timestamp));
  });
  fc.assert(filing, { seed: 7, numRuns: 50 });
});
