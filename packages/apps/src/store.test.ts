import { expect, test } from "vitest";
import { ContactsApp, MessagingAppV2 } from "./index.ts";
import { chatsOf } from "./test-support/filled-apps.ts";

test("tools see what code changes through a part of the state that it has held on to", () => {
  const book = new ContactsApp();
  const id = book.addNewContact({ first_name: "The", last_name: "Baker" });
  const { contacts } = book.state;
  book.addNewContact({ first_name: "The", last_name: "Plumber" });
  expect(book.getContacts().metadata.total).toBe(2);
  contacts.tailor = { ...contacts[id], contact_id: "tailor", last_name: "Tailor" };
  expect(book.getContacts().metadata.total).toBe(3);
  expect(() => book.addNewContact({ first_name: "the", last_name: "tailor" })).toThrow('with the id "tailor"');
});

test("tools see what a subclass changes in a conversation", () => {
  class Chats extends MessagingAppV2 {
    clear(id) {
      Object.assign(this.conversation(id), { messages: [], participant_ids: ["+1", "+2"] });
    }
  }
  const chats = new Chats().loadState(chatsOf({}, [{ sender_id: "+2", message_id: "hello" }]));
  const seen = () => [
    chats.readConversation({ conversation_id: "flat" }).messages.length,
    chats.getExistingConversationIds({ user_ids: ["+2"] }),
  ];
  expect(seen()).toEqual([1, []]);
  chats.clear("flat");
  expect(seen()).toEqual([0, ["flat"]]);
});
