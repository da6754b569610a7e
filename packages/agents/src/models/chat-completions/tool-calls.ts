import type { LanguageModelV3StreamPart } from "@ai-sdk/provider";
import { StreamingToolCallTracker } from "@ai-sdk/provider-utils";
import type { CallDelta } from "./chunk.ts";

/** The AI SDK's tracker knows the many ways in which servers number, and fail to number, the pieces of calls. */
export function callPartsOf(deltas: readonly CallDelta[]): LanguageModelV3StreamPart[] {
  const parts: LanguageModelV3StreamPart[] = [];
  const tracker = new StreamingToolCallTracker<CallDelta>(
    { enqueue: (part) => part && parts.push(part) },
    {
      extractMetadata({ extra_content }) {
        const thoughtSignature = extra_content?.google?.thought_signature;
        return thoughtSignature ? { compatible: { thoughtSignature } } : undefined;
      },
      buildToolCallProviderMetadata: (metadata) => metadata,
    },
  );
  for (const delta of namesFirst(deltas)) tracker.processDelta(delta);
  tracker.flush();
  return parts;
}

/** The tracker refuses a call that starts without its name, so such pieces are joined to the one that has it. */
function* namesFirst(deltas: readonly CallDelta[]): Generator<CallDelta> {
  const named = new Set<CallDelta["index"]>([undefined, null]);
  const nameless = new Map<CallDelta["index"], CallDelta>();
  for (const delta of deltas) {
    const { index, function: piece } = delta;
    if (named.has(index)) {
      yield delta;
      continue;
    }
    const earlier = nameless.get(index);
    const joined = {
      index,
      id: earlier?.id ?? delta.id,
      extra_content: earlier?.extra_content ?? delta.extra_content,
      function: { name: piece.name, arguments: (earlier?.function.arguments ?? "") + (piece.arguments ?? "") },
    };
    nameless.set(index, joined);
    if (typeof piece.name !== "string") continue;
    nameless.delete(index);
    named.add(index);
    yield joined;
  }
  yield* nameless.values();
}
