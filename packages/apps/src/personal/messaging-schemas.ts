import * as z from "zod";
import { downloadFolder } from "./attachments.ts";
import { count, mapValues, offset, optionalText, orNull, storedText, text } from "./common.ts";
import { dateTime, timestamp } from "./date-time.ts";

const messageRecord = z.object({
  sender_id: z.string(),
  message_id: z.string().min(1),
  timestamp: timestamp.default(0),
  content: storedText,
  /** The file's bytes, in base64. */
  attachment: z.string().nullish(),
  attachment_name: z.string().nullish(),
});

const conversationRecord = z.object({
  participant_ids: z.array(z.string()),
  messages: z.array(messageRecord).default([]),
  title: optionalText,
  conversation_id: storedText,
  last_updated: timestamp.default(0),
});

const directory = z.record(z.string(), z.string()).default({});

export const messagingState = z
  .object({
    conversations: z
      .record(z.string(), conversationRecord)
      .default({})
      .transform((all) => mapValues(all, (one, id) => ({ ...one, conversation_id: one.conversation_id || id }))),
    messages_view_limit: count.default(10),
    conversation_view_limit: count.default(5),
    mode: z.enum(["NAME", "PHONE_NUMBER"]).default("NAME"),
    name_to_id: directory,
    id_to_name: directory,
    current_user_id: optionalText,
    current_user_name: optionalText,
  })
  .transform((state) => ({
    ...state,
    name_to_id: orInverse(state.name_to_id, state.id_to_name),
    id_to_name: orInverse(state.id_to_name, state.name_to_id),
  }));

/** An author need give only one of the two directories. */
function orInverse(own: Record<string, string>, other: Record<string, string>): Record<string, string> {
  return Object.keys(own).length > 0
    ? own
    : Object.fromEntries(Object.entries(other).map(([key, value]) => [value, key]));
}

/** A message in a conversation. */
export type TextMessage = z.output<typeof messageRecord>;
/** A chat between two or more people, with its messages. */
export type Conversation = z.output<typeof conversationRecord>;
/** What `MessagingAppV2` loads and saves. */
export type MessagingState = z.output<typeof messagingState>;

const conversation_id = z.string();
const user_id = z.string().describe("An id as lookup_user_id gives it, not a name. In some apps it is a phone number.");
const user_ids = z.array(user_id).describe("Without the user.");
const outgoing = { content: text, attachment_path: optionalText.describe("A path in the file app.") };
const dates = { min_date: orNull(dateTime), max_date: orNull(dateTime) };

export const nameInput = z.strictObject({ user_name: z.string() });
export const userInput = z.strictObject({ user_id });
export const usersInput = z.strictObject({ user_ids });
export const sendInput = z.strictObject({ user_id, ...outgoing });
export const sendToGroupInput = z.strictObject({ conversation_id, ...outgoing });
export const groupInput = z.strictObject({ user_ids: user_ids.min(2), title: optionalText });
export const participantInput = z.strictObject({ conversation_id, user_id });
export const titleInput = z.strictObject({ conversation_id, title: z.string() });
export const recentInput = z.strictObject({
  offset,
  limit: count.default(5),
  offset_recent_messages_per_conversation: offset,
  limit_recent_messages_per_conversation: count.default(10),
});
export const byParticipantInput = recentInput.extend({
  user_id,
  limit_recent_messages_per_conversation: count.default(5),
});
export const readInput = z.strictObject({ conversation_id, offset, limit: count.default(10), ...dates });
export const searchInput = z.strictObject({ query: z.string(), ...dates });
export const patternInput = searchInput.extend({ query: z.string().max(10_000) });
export const downloadInput = z.strictObject({ conversation_id, message_id: z.string(), download_path: downloadFolder });
export const receiveInput = z.strictObject({ conversation_id, sender_id: z.string(), content: z.string() });
export const addInput = receiveInput.extend({ timestamp: orNull(timestamp) });
