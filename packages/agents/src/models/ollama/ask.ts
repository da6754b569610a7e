import { json, text } from "node:stream/consumers";
import * as z from "zod";
import { headersFor, senderTo } from "../exchange.ts";
import { post } from "../post.ts";
import type { Ask } from "../read-stream.ts";
import type { Route } from "../route.ts";
import { readReply } from "./reply.ts";
import { toRequestBody } from "./request-body.ts";

const VERSION = z.object({ version: z.string() });
const MODEL = z.object({ parameters: z.string() });
/** Earlier ones ignore `truncate` and `shift`. */
const FIRST_VERSION = "0.12.6";
/** What a build from source calls itself. */
const UNNUMBERED = "0.0.0";

/** Ollama's own API, if it is at this address and can refuse what does not fit its context. */
export async function ollamaAt(route: Route, signal: AbortSignal | undefined): Promise<Ask | undefined> {
  const version = (await lookUp(route, "version", VERSION, { signal }))?.version;
  if (version === undefined) return undefined;
  if (version !== UNNUMBERED && version.localeCompare(FIRST_VERSION, "en", { numeric: true }) < 0) return undefined;

  const send = senderTo(urlOf(route, "chat"), route);
  return async (options) => {
    const body = await send(toRequestBody(route.modelId, options), options.abortSignal);
    const { reply, cutAt } = readReply(await text(body));
    // Ollama gives one reason for a full context and for the output limit.
    if (cutAt && cutAt.output < (options.maxOutputTokens ?? (await outputLimitOf(route, options.abortSignal))))
      throw new Error(`the reply filled the context window, at ${cutAt.input + cutAt.output} tokens`);
    return reply.parts();
  };
}

async function outputLimitOf(route: Route, signal: AbortSignal | undefined): Promise<number> {
  const model = await lookUp(route, "show", MODEL, { signal, body: JSON.stringify({ model: route.modelId }) });
  const limit = Number(/^num_predict +(\S+)/m.exec(model?.parameters ?? "")?.[1]);
  return limit > 0 ? limit : Number.POSITIVE_INFINITY;
}

/** `undefined` if the answer is anything else, as it is from a server that is not Ollama. */
async function lookUp<Value>(
  route: Route,
  name: string,
  schema: z.ZodType<Value>,
  request: { signal: AbortSignal | undefined; body?: string },
): Promise<Value | undefined> {
  const { body } = await post(urlOf(route, name), { headers: headersFor(route), ...request });
  return schema.safeParse(await json(body).catch(() => undefined)).data;
}

function urlOf({ baseUrl }: Route, name: string): URL {
  return new URL(`${baseUrl.replace(/\/v1$/, "")}/api/${name}`);
}
