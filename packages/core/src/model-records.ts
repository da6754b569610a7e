import { isSameJson, toJson } from "./json.ts";
import type { Message, ModelRequest, ToolDescription } from "./model.ts";
import type { ModelRecord, TraceRecord } from "./trace.ts";

/** A request with nothing left out. */
export interface WholeRequest {
  system: string;
  tools: readonly ToolDescription[];
  messages: readonly Message[];
}

const NO_REQUEST: WholeRequest = { system: "", tools: [], messages: [] };

/** For whom a model was asked: `agent`, which includes its forks, `judge`, or another role such as `user`. */
export function roleOf({ role, actor }: Pick<ModelRecord, "role" | "actor">): string {
  return role ?? (actor === "judge" ? "judge" : "agent");
}

/** A record holds what is new since the last one with this key. The role is in it, since a fork may have any name. */
export function conversationOf(record: Pick<ModelRecord, "role" | "actor">): string {
  return `${roleOf(record)}\n${record.actor}`;
}

/** A copy that its sender can no longer change. */
export function copyOfRequest({ system = "", tools = [], messages }: ModelRequest): WholeRequest {
  return toJson({ system, tools, messages }) as unknown as WholeRequest;
}

/** The part of a request that its record must hold. */
export function newPartOf(
  { system, tools, messages }: WholeRequest,
  last: WholeRequest = NO_REQUEST,
): Pick<ModelRecord, "system" | "tools" | "keptMessages" | "messages"> {
  const firstNew = messages.findIndex((message, index) => !isSameJson(message, last.messages[index]));
  const keptMessages = firstNew < 0 ? messages.length : firstNew;
  return {
    ...(system !== last.system && { system }),
    ...(!isSameJson(tools, last.tools) && { tools }),
    keptMessages,
    messages: messages.slice(keptMessages),
  };
}

/** Each model call of a trace, with all that the model was shown. */
export function requestsIn(trace: readonly TraceRecord[]): { record: ModelRecord; request: WholeRequest }[] {
  const lastRequests = new Map<string, WholeRequest>();
  return trace.flatMap((record) => {
    if (record.kind !== "model") return [];
    const last = lastRequests.get(conversationOf(record)) ?? NO_REQUEST;
    const { system = last.system, tools = last.tools, keptMessages, messages } = record;
    const request = { system, tools, messages: [...last.messages.slice(0, keptMessages), ...messages] };
    lastRequests.set(conversationOf(record), request);
    return { record, request };
  });
}
