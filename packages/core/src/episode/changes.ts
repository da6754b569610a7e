import { isUtf8 } from "node:buffer";
import { messageOf } from "../errors.ts";
import type { EventGraph } from "../flow/flow-event.ts";
import { type Json, toJson } from "../json.ts";
import { withoutKeys } from "../secret-scan/index.ts";
import { isSecretName } from "../secrets.ts";
import type { Log } from "../simulation/log.ts";
import type { EventType, FileRecord, PlanRecord } from "../trace.ts";
import { type FileVersions, trackFiles } from "../world/app.ts";
import type { Environment } from "../world/environment.ts";

const MAX_FILE_BYTES = 2 ** 18;
const MAX_EPISODE_BYTES = 2 ** 23;
/** No one could read a larger graph, and it would nearly double the trace. */
const MAX_PLANNED_EVENTS = 10_000;

/** Called once the world is set up. What it returns records the files that have changed since, and the plan. */
export function trackChanges(env: Environment, graph: EventGraph, log: Log): () => void {
  const isDrawable = graph.events.length <= MAX_PLANNED_EVENTS;
  // An agent takes long enough to be watched, or killed, so its plan goes first. It is repeated only to add arguments.
  const isEarly = isDrawable && env.subject !== undefined;
  if (isEarly) log.record(planRecordOf(env, "at the start"));
  const trackers = env.apps.flatMap((app) => app[trackFiles]?.() ?? []);
  return () => {
    const files = trackers.flatMap((changed) => {
      try {
        return [...changed()];
      } catch (error) {
        log.warn(`the files that changed are not recorded: ${messageOf(error)}`);
        return [];
      }
    });
    if (isEarly ? hasLateArguments(graph) : isDrawable) log.record(planRecordOf(env, "at the end"));
    for (const record of fileRecordsOf(files)) log.record(record);
  };
}

/** Whether a call that never came has arguments that the plan at the start left out. */
function hasLateArguments({ events }: EventGraph): boolean {
  return events.some(
    ({ action, type, args, hasRun }) =>
      action.kind === "call" && !hasRun && (type === "AGENT") === (typeof args === "function"),
  );
}

/** The flow as data, so that showing it never takes the scenario's code. */
function planRecordOf(env: Environment, when: "at the start" | "at the end"): PlanRecord {
  const happened = new Map(env.events.map((event) => [event.id, event]));
  const resultOf = (id: string): unknown => {
    if (!happened.has(id)) throw new Error(`${id} has no result`);
    return toJson(happened.get(id)?.result);
  };
  const settled = (type: EventType, args: unknown): Json | undefined => {
    // Most others will be in the trace as events, and a function needs the results of some.
    if (when === "at the start" && (type !== "AGENT" || typeof args === "function")) return undefined;
    // Any other function may be what ended the episode, by never returning.
    if (typeof args === "function" && (type !== "AGENT" || env.subject === undefined)) return undefined;
    try {
      return toJson((typeof args === "function" ? args(resultOf) : args) ?? {});
    } catch {
      return undefined;
    }
  };
  return {
    kind: "plan",
    events: env.plan().events.map(({ id, type, parents, delay, app, tool, label, args }) => ({
      id,
      type,
      parents,
      delay,
      app,
      tool,
      label,
      args: tool === undefined || happened.has(id) ? undefined : settled(type, args),
    })),
  };
}

function* fileRecordsOf(files: Iterable<FileVersions>): Generator<FileRecord> {
  let room = MAX_EPISODE_BYTES;
  for (const { path, before, after } of files) {
    const versions = [before, after].filter((version) => version !== undefined);
    if (versions.length === 0 || (before && after && Buffer.compare(before, after) === 0)) continue;
    const change = before === undefined ? "added" : after === undefined ? "deleted" : "modified";
    const bytes = (before?.length ?? 0) + (after?.length ?? 0);
    const isLong = bytes > room || versions.some((version) => version && version.length > MAX_FILE_BYTES);
    // An agent can delete or overwrite what it never read, and a trace is passed on.
    const isSecret = path.split("/").some(isSecretName);
    const omitted = isLong ? "too long" : isSecret ? "not kept" : versions.map(whyNoText).find(Boolean);
    if (omitted) yield { kind: "file", path, change, omitted };
    else {
      room -= bytes;
      yield { kind: "file", path, change, before: textOf(before), after: textOf(after) };
    }
  }
}

function whyNoText(version: Uint8Array | null): FileRecord["omitted"] {
  if (version === null) return "not kept";
  return isUtf8(version) && !version.includes(0) ? undefined : "binary";
}

function textOf(version: FileVersions["before"]): string | undefined {
  return version ? withoutKeys(Buffer.from(version).toString()) : undefined;
}
