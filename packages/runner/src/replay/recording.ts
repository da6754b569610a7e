import { isDeepStrictEqual } from "node:util";
import {
  emptyUsage,
  IncompleteError,
  type Message,
  type Model,
  type ModelRecord,
  type ModelReply,
  type TraceRecord,
} from "@are-sim/core";

export const JUDGE = "judge";

export function isAgentStep(record: TraceRecord): record is ModelRecord {
  return record.kind === "model" && record.actor !== JUDGE;
}

/** Gives each actor its recorded replies in order, and then those of `live` if there is one. */
export function recordedModel(trace: readonly TraceRecord[], name: string, live?: Model): Model {
  const unused = new Set(trace.filter(isAgentStep));
  return {
    name: live?.name ?? name,
    async generate(request, context) {
      for (const record of unused) {
        if (record.actor !== context.actor) continue;
        unused.delete(record);
        return replyOf(record);
      }
      if (live) return live.generate(request, context);
      throw new IncompleteError("the recording ends before the agent does");
    },
  };
}

/** Answers a question that the recorded judge was asked, word for word. Any other goes to `live`. */
export function recordedJudge(trace: readonly TraceRecord[], live?: Model): Model | undefined {
  let system = "";
  let messages: Message[] = [];
  const answers = trace.flatMap((record) => {
    if (record.kind !== "model" || record.actor !== JUDGE) return [];
    system = record.system ?? system;
    messages = [...messages.slice(0, record.keptMessages), ...record.messages];
    return { question: { system, messages }, record };
  });
  const [first] = answers;
  if (!first) return live;
  return {
    name: live?.name ?? first.record.model,
    async generate(request, context) {
      const asked = JSON.parse(JSON.stringify({ system: request.system ?? "", messages: request.messages }));
      const index = answers.findIndex(({ question }) => isDeepStrictEqual(question, asked));
      const [answer] = index < 0 ? [] : answers.splice(index, 1);
      if (answer) return replyOf(answer.record);
      if (live) return live.generate(request, context);
      throw new IncompleteError("the judge was never asked this in the recording; pass --judge_model to ask one now");
    },
  };
}

/** A replayed reply costs nothing. */
function replyOf({ reply, durationMs }: ModelRecord): ModelReply {
  return { ...reply, durationMs, usage: emptyUsage() };
}
