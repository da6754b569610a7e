import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { AgentUserInterface, listTools } from "@are-sim/core";
import { describe, expect, test } from "vitest";
import { CORPUS } from "../../../../test-support/cli.ts";
import * as exported from "./index.ts";

const personal = { ...exported };
const ARE = join(CORPUS, "are");
const read = (...parts) => readFileSync(join(ARE, ...parts), "utf8");
const toolOf = (App, name) => new App()[listTools]().find((tool) => tool.name === name);

/** The corpus holds each argument as text, without its type. */
function decode(name, value) {
  if (value === "") return null;
  return /^(recipients|cc|attachment_paths|attendees|user_ids|updates|age)$/.test(name) ? JSON.parse(value) : value;
}

describe.skipIf(!existsSync(ARE))("ARE's data", () => {
  test("every real oracle call passes its tool's schema", () => {
    const { EmailClientV2: Emails, MessagingAppV2, Calendar, Contacts } = personal;
    const apps = { Emails, Messages: MessagingAppV2, Chats: MessagingAppV2, Calendar, Contacts, AgentUserInterface };
    const calls = read("gaia2-oracle-calls.jsonl")
      .trim()
      .split("\n")
      .flatMap((line) => JSON.parse(line).data.oracle)
      .filter(({ app }) => app in apps);
    expect(calls).toHaveLength(734);
    for (const call of calls) {
      const args = Object.fromEntries(Object.entries(call.args).map(([name, value]) => [name, decode(name, value)]));
      expect(toolOf(apps[call.app], call.function).input.safeParse(args).error, JSON.stringify(call)).toBeUndefined();
    }
  });

  test("every state in the scenarios loads, and is saved with nothing lost", () => {
    const apps = readdirSync(join(ARE, "scenarios"))
      .flatMap((file) => JSON.parse(read("scenarios", file)).apps)
      .filter(({ class_name, app_state }) => class_name in personal && app_state);
    expect(apps.length).toBeGreaterThan(100);
    for (const { class_name, app_state } of apps) {
      expect(new personal[class_name]().loadState(app_state).saveState()).toMatchObject(app_state);
    }
  });

  test.each(["EmailClientApp", "MessagingAppV2", "CalendarApp", "ContactsApp", "ReminderApp"])(
    "%s has ARE's tools, arguments and defaults",
    (name) => {
      const { tools } = JSON.parse(read("../../reference/are-tools.json")).apps[name];
      for (const [toolName, { callers, operation, args }] of Object.entries(tools)) {
        if (callers.length === 0) continue;
        const ours = toolOf(personal[name], toolName);
        const shape = ours?.input?.shape ?? {};
        const defaults = Object.entries(shape).map(([arg, schema]) => [arg, schema.safeParse(undefined).data]);
        const expected = args.map((arg) => [arg.name, arg.name === "email_time" ? null : arg.default]);
        expect([ours?.operation, !ours?.hidden, Object.fromEntries(defaults)], toolName).toStrictEqual([
          operation,
          callers.includes("agent"),
          Object.fromEntries(expected),
        ]);
      }
    },
  );
});
