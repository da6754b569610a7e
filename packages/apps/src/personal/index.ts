export { Calendar, CalendarApp, CalendarV2 } from "./calendar.ts";
export type { CalendarEvent, CalendarState } from "./calendar-schemas.ts";
export { type Contact, Contacts, ContactsApp, type ContactsState, InternalContacts } from "./contacts.ts";
export { EmailClientApp, EmailClientV2, Mail } from "./email.ts";
export type { Email, EmailState } from "./email-schemas.ts";
export { MessagingAppV2 } from "./messaging.ts";
export type { Conversation, MessagingState, TextMessage } from "./messaging-schemas.ts";
export { type Reminder, ReminderApp, type ReminderState } from "./reminders.ts";
