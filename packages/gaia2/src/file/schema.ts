import type { Json, JsonObject } from "@are-sim/core";
import * as z from "zod";

export const ARE_VERSION = "are_simulation_v1";

/** Left unchecked here: each app checks its own state, and that is most of a file. */
const object = z.custom<JsonObject>((value) => value?.constructor === Object, "expected an object");
const text = z.string().nullish();
/** Python's dates end here, so ARE's do. */
const LAST_SECOND = Date.UTC(10_000, 0) / 1000;
const seconds = z.number().min(0).nullish();

const action = z.looseObject({
  app: text,
  function: text,
  operation_type: text,
  args: z.array(z.object({ name: z.string(), value: text, value_type: text })).nullish(),
});

const event = z.looseObject({
  event_type: z.string(),
  event_id: z.string().min(1),
  dependencies: z.array(z.string()).default([]),
  event_time: seconds,
  event_relative_time: seconds,
  event_time_comparator: z.enum(["EQUAL", "LESS_THAN", "GREATER_THAN"]).nullish(),
  action: action.nullish(),
});

const completedEvent = event.extend({
  event_time: z.number(),
  metadata: z.object({ return_value: text, return_value_type: text, exception: text }).nullish(),
});

const app = z.object({ name: z.string().min(1), class_name: text, app_state: object.nullish() });

export const areFileSchema = z.object({
  version: z.literal(ARE_VERSION),
  metadata: z.object({
    definition: z.looseObject({
      scenario_id: z.string().min(1),
      seed: z.int().nullish(),
      duration: seconds,
      start_time: seconds.refine(
        (time) => (time ?? 0) < LAST_SECOND,
        "it is past the year 9999; give seconds, not milliseconds",
      ),
      run_number: z.int().nullish(),
      config: text,
      tags: z.array(z.string()).nullish(),
      has_exception: z.boolean().nullish(),
      exception_message: text,
      hf_metadata: z.object({ dataset: z.string(), split: z.string(), revision: text }).nullish(),
    }),
    simulation: z.object({ agent_id: text, model_id: text }).nullish(),
    execution: object.nullish(),
  }),
  apps: z.array(app).default([]),
  events: z.array(event).default([]),
  completed_events: z.array(completedEvent).default([]),
  augmentation: z
    .object({
      apps: z.array(app).nullish(),
      tool_names_mapping: z.record(z.string(), z.string()).nullish(),
      tool_descriptions_mapping: z.record(z.string(), z.string()).nullish(),
    })
    .nullish(),
});

/** A scenario or a trace in ARE's format, with ARE's own keys. */
export type AreFile = z.output<typeof areFileSchema>;
export type AreApp = z.output<typeof app>;
export type AreEvent = z.output<typeof event>;
export type AreCompletedEvent = z.output<typeof completedEvent>;

/** One of a file's `events`, decoded. Placeholders are still text. */
export interface PlannedCall {
  id: string;
  type: "USER" | "ENV" | "AGENT";
  /** The app's name, not its class. */
  app: string;
  tool: string;
  args: Record<string, Json>;
  parents: string[];
  /** Seconds after its last parent, or after the start. */
  delay: number;
  /** When it is due in the oracle's run, in epoch seconds. */
  time: number;
  /** The file gives it a time of day, not a delay. */
  isAbsolute: boolean;
  comparator?: "EQUAL" | "LESS_THAN" | "GREATER_THAN";
  /** From 0. */
  turn: number;
}
