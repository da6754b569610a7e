import { encodeArguments } from "../arguments.ts";

export const START = 1_700_000_000;

/** `call` is `App.function`. */
export function event(id, type, call, args = {}, dependencies = [], delay = 1) {
  const [app, name] = call.split(".");
  return {
    class_name: type === "AGENT" ? "OracleEvent" : "Event",
    event_type: type,
    event_id: id,
    dependencies,
    event_time: null,
    event_relative_time: delay,
    action: { action_id: id, app, function: name, operation_type: null, args: encodeArguments(args) },
  };
}

export const ask = (id, parents = [], delay = 0) =>
  event(id, "USER", "AgentUserInterface.send_message_to_agent", { content: "Go on." }, parents, delay);
export const answer = (id, parents, content = "Done.") =>
  event(id, "AGENT", "AgentUserInterface.send_message_to_user", { content }, parents);

export const areFile = (events, apps = [], definition = {}) => ({
  version: "are_simulation_v1",
  metadata: { definition: { scenario_id: "example", start_time: START, ...definition } },
  apps,
  events,
});

export const filesApp = (...names) => ({
  name: "Files",
  class_name: "SandboxLocalFileSystem",
  app_state: { files: { name: "/", type: "directory", children: names.map((name) => ({ name, type: "file" })) } },
});

export const EMAIL = { recipients: ["landlord@flats.example"], subject: "Viewing", content: "Is Monday free?" };

/** The landlord replies to the email of the first turn. */
export const twoTurns = () =>
  areFile(
    [
      ask("task"),
      event("mail", "AGENT", "Emails.send_email", EMAIL, ["task"]),
      answer("sent", ["mail"]),
      event(
        "reply",
        "ENV",
        "Emails.reply_to_email_from_user",
        { sender: EMAIL.recipients[0], email_id: "{{mail}}", content: "Yes." },
        ["sent"],
        20,
      ),
      answer("told", ["reply"]),
    ],
    [{ name: "Emails", class_name: "EmailClientV2", app_state: { user_email: "user@home.example" } }],
  );

/** Makes calls of the form `[tool, args]`, and waits where there is a number. */
export const scripted =
  (...steps) =>
  async (handle) => {
    for (const step of steps) {
      handle.takeNotifications();
      if (typeof step === "number") await handle.call("SystemApp__wait_for_notification", { timeout: step });
      else await handle.call(...step);
    }
  };
export const say = (content = "Done.") => ["AgentUserInterface__send_message_to_user", { content }];
