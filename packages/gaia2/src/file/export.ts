import { type JsonObject, type TraceEvent, toJson } from "@are-sim/core";
import type { EpisodeRow } from "@are-sim/runner";
import type * as z from "zod";
import { appEntriesOf, emptyAppsOf, toolOf } from "./apps.ts";
import { encodeArguments, pythonText, pythonType } from "./arguments.ts";
import { startTimeOf } from "./calls.ts";
import { withoutGates } from "./gates.ts";
import { wasCutShort } from "./referee.ts";
import { ARE_VERSION, type AreFile } from "./schema.ts";

/** ARE sorts its log by time alone and shuffles ties, so calls of one instant are set this far apart. */
const TIE_SECONDS = 1e-6;
const DECISIONS = { pass: "Valid", fail: "Invalid", incomplete: null, error: null };

/** An episode of a file's scenario, as a trace that ARE can load and judge. */
export function exportAreTrace(
  file: AreFile,
  events: readonly TraceEvent[],
  row: Pick<EpisodeRow, "status" | "rationale" | "details"> &
    Partial<Pick<EpisodeRow, "agent" | "model" | "sample" | "params">>,
): JsonObject {
  const hasError = wasCutShort(row);
  const hasNoise = row.params?.noise === true;
  const definition = {
    ...file.metadata.definition,
    start_time: startTimeOf(file),
    run_number: row.sample,
    has_a2a_augmentation: Boolean(row.params?.a2a_app_prop),
    has_tool_augmentation: hasNoise,
    has_env_events_augmentation: hasNoise,
    has_exception: hasError,
    exception_type: hasError ? "Error" : null,
    exception_message: hasError ? row.rationale : null,
  };
  const hasOracle = file.events.some(({ event_type }) => event_type === "AGENT");
  return toJson({
    version: ARE_VERSION,
    metadata: {
      definition,
      simulation: { agent_id: row.agent, model_id: row.model },
      annotation: { validation_decision: DECISIONS[row.status], comment: row.rationale },
      execution: hasOracle ? undefined : file.metadata.execution,
    },
    apps: appEntriesOf(file).map((app) => ({ ...app, class_name: app.class_name ?? app.name })),
    events: hasOracle ? withoutGates(file.events) : file.events,
    completed_events: completedEventsOf(file, events),
    world_logs: [],
  }) as JsonObject;
}

function completedEventsOf(file: AreFile, events: readonly TraceEvent[]): object[] {
  const apps = emptyAppsOf(file);
  let time = Number.NEGATIVE_INFINITY;
  return events.flatMap(({ id, type, app, tool: name, args, result = null, error = null, time: due }) => {
    const tool = toolOf(apps.get(app), name);
    // ARE never logs a call to a tool that does not exist, and cannot load one.
    if (!tool) return [];
    time = Math.max(due, time + TIE_SECONDS);
    // ARE's judge expects every argument to be listed.
    const unset = Object.keys((tool.input as z.ZodObject | undefined)?.shape ?? {}).map((key) => [key, null]);
    return {
      class_name: "CompletedEvent",
      event_type: type,
      event_time: time,
      event_id: id,
      dependencies: [],
      event_relative_time: null,
      action: {
        action_id: `${app}.${name}-${id}`,
        app,
        function: name,
        operation_type: tool.operation.toUpperCase(),
        args: encodeArguments({ ...Object.fromEntries(unset), ...args }),
      },
      metadata: {
        return_value: pythonText(result),
        return_value_type: pythonType(result),
        exception: error,
        exception_stack_trace: null,
      },
    };
  });
}
