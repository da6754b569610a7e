import * as apps from "../index.ts";
import { START_TIME } from "./play.ts";
import { APARTMENTS, CITY, SHOP } from "./service-states.ts";

const LANDLORD = "landlord@flats.example";
const USER = "user@mail.example";
const email = (email_id, sender, to) => ({ email_id, sender, recipients: [to], subject: "Rent", timestamp: 1 });
const id_to_name = { "+1": "The User", "+2": "The Landlord", "+3": "The Plumber", "+4": "The Baker" };
const message = { sender_id: "+2", message_id: "hello", timestamp: START_TIME, content: "Rent" };
const users = Object.keys(id_to_name);
const folders = ["INBOX", "SENT"];

/** A messaging state in which "+1", the user, is in a group with "+2" and "+3". */
export function chatsOf(id_to_name, messages) {
  return {
    conversations: {
      flat: {
        conversation_id: "flat",
        title: "Flat",
        participant_ids: ["+1", "+2", "+3"],
        messages,
        last_updated: START_TIME,
      },
    },
    mode: "NAME",
    id_to_name,
    name_to_id: Object.fromEntries(Object.entries(id_to_name).map(([id, name]) => [name, id])),
    current_user_id: "+1",
    current_user_name: "The User",
  };
}

/** Each stateful app, with a state and, by argument name, values that mean something in that state. */
export const FILLED_APPS = [
  {
    App: apps.EmailClientApp,
    state: {
      folders: { INBOX: { emails: [email("in", LANDLORD, USER)] }, SENT: { emails: [email("out", USER, LANDLORD)] } },
    },
    values: {
      email_id: ["in", "out"],
      sender: [LANDLORD],
      recipients: [[LANDLORD], ["nobody"]],
      folder_name: folders,
      source_folder_name: folders,
      dest_folder_name: folders,
    },
  },
  {
    App: apps.MessagingAppV2,
    state: chatsOf(id_to_name, [message]),
    values: {
      conversation_id: ["flat"],
      message_id: ["hello"],
      user_id: users,
      sender_id: users,
      user_ids: [["+2", "+3"], ["+2"]],
      user_name: Object.values(id_to_name),
    },
  },
  {
    App: apps.CalendarApp,
    state: {
      events: {
        visit: {
          event_id: "visit",
          title: "Rent",
          tag: "Rent",
          start_datetime: START_TIME,
          end_datetime: START_TIME + 60,
          attendees: ["Rent"],
        },
      },
    },
    values: { event_id: ["visit"] },
  },
  {
    App: apps.ContactsApp,
    state: {
      contacts: {
        me: { first_name: "The", last_name: "User", is_user: true },
        landlord: { first_name: "The", last_name: "Landlord" },
      },
    },
    values: { contact_id: ["me", "landlord"], updates: [{ job: "Baker" }, { job: "Plumber", age: -1 }] },
  },
  { App: apps.ReminderApp, state: {}, values: { repetition_unit: ["day", "month"] } },
  {
    App: apps.ShoppingApp,
    state: SHOP,
    values: {
      item_id: ["kettle-red", "kettle-blue", "lamp-tall"],
      product_id: ["kettle", "lamp"],
      product_name: ["kettle"],
      order_id: ["first"],
      status: ["shipped", "delivered"],
      options: [{ sizes: ["S"] }],
      discount_code: ["SPRING", { WINTER: 10 }],
    },
  },
  {
    App: apps.CabApp,
    state: {},
    values: { service_type: ["Default", "Van"], status: ["DELAYED"], who_cancel: ["user", "driver"] },
  },
  { App: apps.CityApp, state: CITY, values: { zip_code: ["1000"] } },
  { App: apps.ApartmentListingApp, state: APARTMENTS, values: { apartment_id: ["loft", "studio"] } },
];
