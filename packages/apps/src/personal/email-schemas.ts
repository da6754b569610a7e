import * as z from "zod";
import { downloadFolder } from "./attachments.ts";
import { count, offset, optionalText, optionalTexts, orNull, storedText, text } from "./common.ts";
import { dateTime, timestamp } from "./date-time.ts";

export const FOLDER_NAMES = ["INBOX", "SENT", "DRAFT", "TRASH"] as const;

const address = z.string().includes("@", { error: ({ input }) => `"${input}" is no email address` });
const addresses = orNull(z.array(address));
const storedAddresses = addresses.transform((list) => list ?? []);

export const emailRecord = z.object({
  sender: address,
  recipients: storedAddresses,
  subject: storedText,
  content: storedText,
  email_id: z.string().min(1),
  parent_id: optionalText,
  cc: storedAddresses,
  /** Each file's bytes in base64, by name. */
  attachments: orNull(z.record(z.string(), z.string())).transform((files) => files ?? {}),
  timestamp: timestamp.default(0),
  is_read: z.boolean().default(false),
});

const storedFolder = (name: (typeof FOLDER_NAMES)[number]) =>
  z.object({ folder_name: z.literal(name).default(name), emails: z.array(emailRecord).default([]) }).prefault({});

export const emailState = z.object({
  user_email: address.default("user@mail.example"),
  view_limit: count.default(5),
  folders: z
    .strictObject({
      INBOX: storedFolder("INBOX"),
      SENT: storedFolder("SENT"),
      DRAFT: storedFolder("DRAFT"),
      TRASH: storedFolder("TRASH"),
    })
    .prefault({}),
});

/** A message in a mail folder. */
export type Email = z.output<typeof emailRecord>;
/** What a mail client loads and saves. */
export type EmailState = z.output<typeof emailState>;

const folder = z.string().describe(`One of ${FOLDER_NAMES.join(", ")}.`);
const folder_name = folder.default("INBOX");
const email_id = z.string();
const attachment_paths = optionalTexts.describe("Paths in the file app.");
const incoming = { sender: address, subject: text, content: text };

export const listInput = z.strictObject({ folder_name, offset, limit: count.default(10) });
export const idInput = z.strictObject({ email_id, folder_name });
export const indexInput = z.strictObject({ idx: count.describe("0 is the newest."), folder_name });
export const searchInput = z.strictObject({ query: z.string(), folder_name });
export const sendInput = z.strictObject({
  recipients: addresses,
  subject: text,
  content: text,
  cc: addresses,
  attachment_paths,
});
export const forwardInput = z.strictObject({ email_id, recipients: addresses, folder_name });
export const replyInput = z.strictObject({ email_id, folder_name, content: text, attachment_paths });
export const moveInput = z.strictObject({
  email_id,
  source_folder_name: folder_name,
  dest_folder_name: folder.default("DRAFT"),
});
export const downloadInput = z.strictObject({ email_id, folder_name, path_to_save: downloadFolder });
export const receiveInput = z.strictObject(incoming);
export const receiveReplyInput = z.strictObject({ sender: address, email_id, content: text, attachment_paths });
export const addInput = z.strictObject({ ...incoming, recipients: addresses, folder_name });
export const addOldInput = addInput.extend({ email_time: orNull(dateTime) });
