import { tool } from "@are-sim/core";
import { WRatio } from "fuzzball";
import { RE2JS } from "re2js";
import type * as z from "zod";
import type { Fields } from "../key-index.ts";
import { StatefulApp, storeOf } from "../stateful-app.ts";
import { mentions } from "../text-index.ts";
import { lookUp, pageOf, requireEntry, requireOffsetWithin } from "./common.ts";
import { parseDateTime } from "./date-time.ts";
import type { Conversation, MessagingState, TextMessage } from "./messaging-schemas.ts";
import * as schemas from "./messaging-schemas.ts";

const MIN_NAME_SCORE = 80;

/** A message as tools show it: without its attachment's bytes, which would flood a model. */
type MessageView = Omit<TextMessage, "attachment">;
export type ConversationView = Omit<Conversation, "messages"> & { messages: MessageView[] };

export interface MessagePage {
  messages: MessageView[];
  metadata: {
    message_range: [number, number];
    conversation_length: number;
    conversation_id: string;
    conversation_title: string | null;
  };
}

const participantsOf = ({ participant_ids }: Conversation): Fields => participant_ids;
const textsOf = ({ title, messages, participant_ids }: Conversation): Fields => [
  title,
  ...messages.map(({ content }) => content),
  ...participant_ids,
];

/** The tools of the messaging app that change nothing. */
export abstract class MessagingReader extends StatefulApp<MessagingState> {
  readonly #store = storeOf(this);

  constructor(name?: string) {
    super(schemas.messagingState, name);
  }

  @tool({
    description: "The id of the person with exactly this name, or null.",
    operation: "read",
    input: schemas.nameInput,
  })
  getUserId(args: z.input<typeof schemas.nameInput>): string | null {
    return lookUp(this.#store.state.name_to_id, args.user_name) ?? null;
  }

  @tool({ description: "The name of the person with this id, or null.", operation: "read", input: schemas.userInput })
  getUserNameFromId(args: z.input<typeof schemas.userInput>): string | null {
    return lookUp(this.#store.state.id_to_name, args.user_id) ?? null;
  }

  @tool({
    description: "The ids of the people whose names are like this one, by name, best match first.",
    operation: "read",
    input: schemas.nameInput,
  })
  lookupUserId(args: z.input<typeof schemas.nameInput>): Record<string, string> {
    const exact = this.getUserId(args);
    if (exact !== null) return { [args.user_name]: exact };
    const wanted = args.user_name.toLowerCase().trim();
    const matches = Object.entries(this.#store.state.name_to_id)
      .map((entry) => ({ entry, score: WRatio(wanted, entry[0].toLowerCase(), { full_process: false }) }))
      .filter(({ score }) => score >= MIN_NAME_SCORE)
      .sort((a, b) => b.score - a.score);
    return Object.fromEntries(matches.map(({ entry }) => entry));
  }

  @tool({
    description: "The ids of the conversations between the user and exactly these people.",
    operation: "read",
    input: schemas.usersInput,
  })
  getExistingConversationIds(args: z.input<typeof schemas.usersInput>): string[] {
    const { current_user_id: user } = this.#store.state;
    if (user === null) return [];
    const wanted = new Set([...args.user_ids, user]);
    // The user is in every conversation, so anyone else narrows them down more.
    const someone = args.user_ids.find((id) => id !== user) ?? user;
    return this.#store
      .table("conversations")
      .idsWith(participantsOf, someone)
      .filter((id) => {
        const { participant_ids: ids } = this.#conversation(id);
        return ids.every((other) => wanted.has(other)) && new Set(ids).size === wanted.size;
      });
  }

  @tool({
    description: "List conversations with their latest messages, the last active first, a page at a time.",
    operation: "read",
    input: schemas.recentInput,
  })
  listRecentConversations(args: z.input<typeof schemas.recentInput> = {}): ConversationView[] {
    const recent = this.#all().sort((a, b) => b.last_updated - a.last_updated);
    return this.#preview(recent, schemas.recentInput.parse(args));
  }

  @tool({
    description: "List the conversations that a person is in, with their latest messages, a page at a time.",
    operation: "read",
    input: schemas.byParticipantInput,
  })
  listConversationsByParticipant(args: z.input<typeof schemas.byParticipantInput>): ConversationView[] {
    const { user_id, ...paging } = schemas.byParticipantInput.parse(args);
    const found = this.#all().filter(({ participant_ids }) => participant_ids.some((id) => id.includes(user_id)));
    return this.#preview(found, paging);
  }

  @tool({
    description: "Read a conversation's messages, newest first, a page at a time.",
    operation: "read",
    input: schemas.readInput,
  })
  readConversation(args: z.input<typeof schemas.readInput>): MessagePage {
    const { conversation_id, offset, limit, ...dates } = schemas.readInput.parse(args);
    const { messages, title } = this.#conversation(conversation_id);
    const found = newestFirst(messages.filter(sentWithin(dates)));
    const { items, range, total } = pageOf(found, offset, limit);
    requireOffsetWithin(offset, total, "messages");
    return {
      messages: items.map(view),
      metadata: { message_range: range, conversation_length: total, conversation_id, conversation_title: title },
    };
  }

  @tool({
    description: "The ids of conversations whose title, participant ids or messages hold the query, in any case.",
    operation: "read",
    input: schemas.searchInput,
  })
  search(args: z.input<typeof schemas.searchInput>): string[] {
    const { query, ...dates } = schemas.searchInput.parse(args);
    const ids = this.#store.table("conversations").idsMentioning(textsOf, query);
    return this.#search(ids, dates, (text) => mentions(query, [text]));
  }

  @tool({
    description: "Like search, with a regular expression in RE2 syntax: no lookaround or backreferences.",
    operation: "read",
    input: schemas.patternInput,
  })
  regexSearch(args: z.input<typeof schemas.patternInput>): string[] {
    const { query, ...dates } = schemas.patternInput.parse(args);
    // A model writes the pattern, and one that backtracks would block the process past any time limit.
    const pattern = RE2JS.compile(query, RE2JS.CASE_INSENSITIVE);
    return this.#search(Object.keys(this.#store.state.conversations), dates, (text) => pattern.matcher(text).find());
  }

  /** A subclass may change it, like anything else that it reaches through `state`. */
  protected conversation(id: string): Conversation {
    return conversationIn(this.state, id);
  }

  #conversation(id: string): Conversation {
    return conversationIn(this.#store.state, id);
  }

  #all(): Conversation[] {
    return Object.values(this.#store.state.conversations);
  }

  #search(ids: string[], dates: Dates, matches: (text: string) => boolean): string[] {
    const isInRange = sentWithin(dates);
    return ids.filter((id) => {
      const { participant_ids, title, messages } = this.#conversation(id);
      return (
        participant_ids.some(matches) ||
        (title !== null && matches(title)) ||
        messages.some((message) => isInRange(message) && matches(message.content))
      );
    });
  }

  #preview(conversations: readonly Conversation[], paging: z.output<typeof schemas.recentInput>): ConversationView[] {
    const {
      offset,
      limit,
      offset_recent_messages_per_conversation: skipped,
      limit_recent_messages_per_conversation: shown,
    } = paging;
    requireAtMost(limit, this.#store.state.conversation_view_limit, "conversations");
    requireAtMost(shown, this.#store.state.messages_view_limit, "messages of each conversation");
    if (offset > conversations.length) requireOffsetWithin(offset, this.#all().length, "conversations");
    return pageOf(conversations, offset, limit).items.map((conversation) => ({
      ...conversation,
      participant_ids: [...conversation.participant_ids],
      title: conversation.title || conversation.participant_ids.join(", "),
      messages: pageOf(newestFirst(conversation.messages), skipped, shown).items.map(view),
    }));
  }
}

export function conversationIn({ conversations }: MessagingState, id: string): Conversation {
  return requireEntry(conversations, id, "conversation");
}

type Dates = { min_date: string | null; max_date: string | null };

function sentWithin({ min_date, max_date }: Dates): (message: TextMessage) => boolean {
  const start = min_date === null ? Number.NEGATIVE_INFINITY : parseDateTime(min_date);
  const end = max_date === null ? Number.POSITIVE_INFINITY : parseDateTime(max_date);
  return ({ timestamp }) => start <= timestamp && Math.floor(timestamp) <= end;
}

function newestFirst(messages: TextMessage[]): TextMessage[] {
  return messages.toSorted((a, b) => b.timestamp - a.timestamp);
}

function view({ attachment: _, ...shown }: TextMessage): MessageView {
  return shown;
}

function requireAtMost(limit: number, most: number, kinds: string): void {
  if (limit > most) throw new Error(`a page holds at most ${most} ${kinds}; use the offset to see more`);
}
