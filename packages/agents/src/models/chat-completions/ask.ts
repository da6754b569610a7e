import { createParser } from "eventsource-parser";
import { senderTo } from "../exchange.ts";
import type { Ask } from "../read-stream.ts";
import type { Route } from "../route.ts";
import { parseChunk } from "./chunk.ts";
import { GatheredReply } from "./gathered-reply.ts";
import { toRequestBody } from "./request-body.ts";

/** `onOllama` is called once a reply shows that it is Ollama's. If it gives another way to ask, the reply is dropped. */
type AskWatchfully = (...args: [...Parameters<Ask>, onOllama?: () => Promise<Ask | undefined>]) => ReturnType<Ask>;

/** The API of self-hosted models and gateways. They answer fast enough for the AI SDK's web streams to be the limit. */
export function chatCompletions(route: Route): AskWatchfully {
  const send = senderTo(new URL(`${route.baseUrl}/chat/completions`), route);
  return async (options, warn, onOllama) => {
    const body = await send(toRequestBody(route.modelId, options), options.abortSignal);
    const reply = new GatheredReply();
    const events = createParser({ onEvent: ({ data }) => data === "[DONE]" || reply.add(parseChunk(data)) });
    const decoder = new TextDecoder();
    let askInstead: Ask | undefined;
    for await (const bytes of body) {
      const wasKnown = reply.isOllamas;
      events.feed(decoder.decode(bytes, { stream: true }));
      if (reply.isOllamas && !wasKnown) askInstead = await onOllama?.();
      if (askInstead) break;
    }
    return askInstead ? askInstead(options, warn) : reply.parts();
  };
}
