import { isUtf8 } from "node:buffer";
import { type Json, toJson } from "../json.ts";
import type { FileRecord, PlanRecord } from "../trace.ts";
import type { FileVersions } from "../world/app.ts";
import type { Environment } from "../world/environment.ts";

const MAX_FILE_BYTES = 2 ** 18;
const MAX_EPISODE_BYTES = 2 ** 23;

/** The flow as data, so that showing it never takes the scenario's code. */
export function planRecordOf(env: Environment): PlanRecord {
  const happened = new Map(env.events.map((event) => [event.id, event]));
  const resultOf = (id: string): unknown => {
    if (!happened.has(id)) throw new Error(`${id} has no result`);
    return toJson(happened.get(id)?.result);
  };
  const settled = (args: unknown): Json | undefined => {
    try {
      return toJson((typeof args === "function" ? args(resultOf) : args) ?? {});
    } catch {
      return undefined;
    }
  };
  return {
    kind: "plan",
    events: env.plan().events.map(({ id, type, parents, delay, app, tool, label, args }) => ({
      ...{ id, type, parents, delay, app, tool, label },
      args: tool === undefined || happened.has(id) ? undefined : settled(args),
    })),
  };
}

export function* fileRecordsOf(files: Iterable<FileVersions>): Generator<FileRecord> {
  let room = MAX_EPISODE_BYTES;
  for (const { path, before, after } of files) {
    const versions = [before, after].filter((version) => version !== undefined);
    if (versions.length === 0 || (before && after && Buffer.compare(before, after) === 0)) continue;
    const change = before === undefined ? "added" : after === undefined ? "deleted" : "modified";
    const bytes = (before?.length ?? 0) + (after?.length ?? 0);
    const isLong = bytes > room || versions.some((version) => version && version.length > MAX_FILE_BYTES);
    const omitted = isLong ? "too long" : versions.map(whyNoText).find(Boolean);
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
  return version ? Buffer.from(version).toString() : undefined;
}
