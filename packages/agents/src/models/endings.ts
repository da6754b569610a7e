import type { LanguageModelV3StreamPart } from "@ai-sdk/provider";
import type { ModelReply, Usage } from "@are-sim/core";
import type { Api } from "./providers.ts";

export type Finish = Extract<LanguageModelV3StreamPart, { type: "finish" }>;

/** The reply is not whole, through no fault of the model's. */
export class DroppedStream extends Error {
  /** What the provider has counted for it, if it has said. */
  readonly usage: Usage | undefined;

  constructor(message: string, usage?: Usage) {
    super(message);
    this.usage = usage && usage.inputTokens + usage.outputTokens > 0 ? usage : undefined;
  }
}

/** A provider ended the reply for a reason that is not known to be the model's doing. */
export class UnknownEnding extends DroppedStream {}

/** The reply ran into the end of a hosted model's context. */
export class FilledContext extends Error {}

/** Gateways pass these on from other providers, so a route's own library may not know them. */
const STOPS = new Map<string, ModelReply["stop"]>([
  ...["stop", "eos", "eos_token", "end_turn", "stop_sequence"].map((reason) => [reason, "end"] as const),
  ...["tool_calls", "tool_call", "tool_use", "function_call"].map((reason) => [reason, "end"] as const),
  ...["length", "max_tokens", "model_length"].map((reason) => [reason, "length"] as const),
  ...["content_filter", "refusal", "model_armor"].map((reason) => [reason, "refusal"] as const),
]);
const MALFORMED_CALL = ["malformed_function_call", "malformed_tool_use"];
/** Their libraries report any reply with a call as a normal one, however it ended. */
const TRUSTS_CALLS: readonly Api[] = ["openai", "azure", "openrouter"];

/** How a reply ended. It throws unless that was the model's doing, since half a reply must not be judged. */
export function endingOf(
  finish: Finish | undefined,
  api: Api,
  usage?: Usage,
): Pick<ModelReply, "stop" | "malformedCall"> {
  const { unified = "other", raw } = finish?.finishReason ?? {};
  const reason = raw?.toLowerCase() ?? "";
  if (reason === "model_context_window_exceeded") throw new FilledContext("the reply filled the context window");
  if (MALFORMED_CALL.includes(reason)) {
    const { finishMessage } = finish?.providerMetadata?.google ?? finish?.providerMetadata?.vertex ?? {};
    return { stop: "end", malformedCall: String(finishMessage ?? raw) };
  }
  if (unified === "length") return { stop: "length" };
  if (unified === "content-filter") return { stop: "refusal" };
  const stop = STOPS.get(reason);
  if (stop && unified !== "error") return { stop };
  // The Responses API gives a reason only for a reply that is not complete.
  const isSuspect = unified === "tool-calls" && TRUSTS_CALLS.includes(api) && (reason !== "" || api === "openrouter");
  if ((unified === "stop" || unified === "tool-calls") && !isSuspect) return { stop: "end" };
  if (!reason) throw new DroppedStream("the reply ended early", usage);
  throw new (unified === "error" ? DroppedStream : UnknownEnding)(`the reply ended with ${raw}`, usage);
}
