import { isDeepStrictEqual } from "node:util";
import { groupBy, type Json, type JsonObject, type TraceEvent } from "@are-sim/core";
import * as z from "zod";
import type { Graph, GraphNode } from "../api.ts";
import type { OpenEpisode } from "./library.ts";
import { nameOf } from "./steps.ts";

interface Call extends Pick<TraceEvent, "id" | "type" | "args"> {
  step: number;
  name: string;
  failed: boolean;
}

const verifierDetails = z.object({ matches: z.record(z.string(), z.string()) });
/** How many of the agent's unpaired calls to a tool are tried for each of the oracle's. It keeps the work linear. */
const MAX_TRIED = 50;

export function graphOf({ row, trace }: OpenEpisode): Graph | null {
  const plan = trace.recordsOf("plan").at(-1);
  if (!plan) return null;
  const happened = new Map<string, Call>();
  let step = 0;
  for (const record of trace.records()) {
    if (record.kind === "event") {
      const { id, type, args, error } = record;
      happened.set(id, { id, type, args, step, name: nameOf(record), failed: error !== undefined });
    }
    step++;
  }

  const nodes = plan.events.map(({ app, tool, ...planned }): GraphNode => {
    const own = happened.get(planned.id);
    return { ...planned, name: tool && nameOf({ app, tool }), args: own?.args ?? planned.args, step: own?.step };
  });
  const planned = new Set(nodes.map(({ id }) => id));
  const free = new Set([...happened.values()].filter(({ id, type }) => type === "AGENT" && !planned.has(id)));
  const pair = (pairedBy: GraphNode["pairedBy"], find: (node: GraphNode) => Call | undefined): void => {
    for (const node of nodes) {
      const call = node.type === "AGENT" && node.step === undefined ? find(node) : undefined;
      if (call && free.delete(call)) Object.assign(node, { step: call.step, pairedBy });
    }
  };

  const matches = new Map(Object.entries(verifierDetails.safeParse(row.details).data?.matches ?? {}));
  pair("verifier", ({ id }) => happened.get(matches.get(id) ?? ""));
  // A call that failed is the last choice. The lists run backwards, so that taking an early call is cheap.
  const byTool = groupBy([...free].sort((a, b) => Number(a.failed) - Number(b.failed)).reverse(), ({ name }) => name);
  const take = ({ name = "" }: GraphNode, fits: (call: Call) => boolean): Call | undefined => {
    const calls = byTool.get(name) ?? [];
    const start = Math.max(0, calls.length - MAX_TRIED);
    const found = calls.slice(start).findLastIndex(fits);
    return found < 0 ? undefined : calls.splice(start + found, 1)[0];
  };
  pair("arguments", (node) => take(node, ({ args, failed }) => !failed && hasArguments(args, node.args)));
  pair("tool", (node) => take(node, () => true));
  return { nodes, otherCalls: Array.from(free, (call) => call.step) };
}

/** A logged call also has the defaults that the oracle left out. */
function hasArguments(given: JsonObject, wanted: Json | undefined): boolean {
  return wanted !== undefined && isDeepStrictEqual(given, { ...given, ...Object(wanted) });
}
