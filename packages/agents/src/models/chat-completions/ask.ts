import { text } from "node:stream/consumers";
import { APICallError } from "@ai-sdk/provider";
import { createParser } from "eventsource-parser";
import { type Answer, post } from "../post.ts";
import type { Ask } from "../providers.ts";
import type { Route } from "../route.ts";
import { errorIn, parseChunk } from "./chunk.ts";
import { GatheredReply } from "./gathered-reply.ts";
import { toRequestBody } from "./request-body.ts";

/** The API of self-hosted models and gateways. They answer fast enough for the AI SDK's web streams to be the limit. */
export function chatCompletions({ baseUrl, modelId, apiKey }: Route): Ask {
  const url = new URL(`${baseUrl}/chat/completions`);
  const headers = {
    "content-type": "application/json",
    "user-agent": "are-sim",
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
  };
  return async (options) => {
    const body = JSON.stringify(toRequestBody(modelId, options));
    const answer = await post(url, { headers, body, signal: options.abortSignal });
    if (answer.status >= 300) throw await refusalOf(answer, url);
    const reply = new GatheredReply();
    const events = createParser({ onEvent: ({ data }) => data === "[DONE]" || reply.add(parseChunk(data)) });
    const decoder = new TextDecoder();
    for await (const bytes of answer.body) events.feed(decoder.decode(bytes, { stream: true }));
    return reply.parts();
  };
}

async function refusalOf({ status, statusText, headers, body }: Answer, url: URL): Promise<APICallError> {
  const failure = { url: url.href, requestBodyValues: undefined, statusCode: status, responseHeaders: headers };
  try {
    const responseBody = await text(body);
    const data = errorIn(responseBody);
    return new APICallError({ ...failure, message: data?.message ?? statusText, data, responseBody });
  } catch (cause) {
    return new APICallError({ ...failure, message: statusText, cause });
  }
}
