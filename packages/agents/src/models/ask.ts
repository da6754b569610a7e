import {
  APICallError,
  type LanguageModelV3,
  type LanguageModelV3CallOptions,
  type LanguageModelV3GenerateResult,
  type LanguageModelV3StreamPart,
} from "@ai-sdk/provider";
import type { RawEvent } from "./raw-events.ts";
import { type Fetch, type Transport, WholeReply } from "./transport.ts";

export type ReplyParts = AsyncIterable<LanguageModelV3StreamPart> | Iterable<LanguageModelV3StreamPart>;

/** Sends one request. */
export type Ask = (options: LanguageModelV3CallOptions, warn: (message: string) => void) => Promise<ReplyParts>;

/** Asks for a stream, which keeps a long reply from timing out, and makes do with a server that has none. */
export function asking(modelOn: (fetch: Fetch) => LanguageModelV3, { fetch, fetchStream }: Transport): Ask {
  const streaming = modelOn(fetchStream);
  let unstreamed: LanguageModelV3 | undefined;
  return async (options) => {
    if (unstreamed) return partsOf(await unstreamed.doGenerate(options));
    try {
      return (await streaming.doStream(options)).stream;
    } catch (error) {
      // That reply has been paid for, so it is read, and not asked for again.
      if (error instanceof WholeReply) return partsOf(await modelOn(async () => error.response).doGenerate(options));
      if (!refusesStream(error)) throw error;
      const model = modelOn(fetch);
      const parts = partsOf(await model.doGenerate(options));
      unstreamed = model;
      return parts;
    }
  };
}

/** Whether the refusal names the field `stream` or `stream_options`. */
function refusesStream(error: unknown): boolean {
  if (!APICallError.isInstance(error) || ![400, 422, 501].includes(error.statusCode ?? 0)) return false;
  return /\bstream(ing|_options)?\b/i.test(error.responseBody ?? "");
}

function* partsOf(result: LanguageModelV3GenerateResult): Iterable<LanguageModelV3StreamPart> {
  const { content, warnings, finishReason, usage, providerMetadata } = result;
  const body = result.response?.body as RawEvent | undefined;
  yield { type: "stream-start", warnings };
  yield { type: "raw", rawValue: body };
  for (const [index, part] of content.entries()) {
    if (part.type !== "text" && part.type !== "reasoning") yield part;
    else yield { ...part, type: `${part.type}-delta`, id: String(index), delta: part.text };
  }
  // Some compatible servers give no reason, and a reply that came whole has not ended early.
  const isUnsaid = body?.choices && !finishReason.raw && ["other", "tool-calls"].includes(finishReason.unified);
  yield {
    type: "finish",
    finishReason: isUnsaid ? { unified: "stop", raw: undefined } : finishReason,
    usage,
    providerMetadata,
  };
}
