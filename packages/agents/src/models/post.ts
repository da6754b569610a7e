import type { Agent, IncomingMessage, RequestOptions } from "node:http";
import { createRequire } from "node:module";
import { pipeline, type Readable } from "node:stream";

export interface Posting {
  headers: Record<string, string>;
  /** With none, the request is a GET. */
  body?: string;
  signal: AbortSignal | undefined;
}

export interface Answer {
  status: number;
  statusText: string;
  headers: Record<string, string>;
  /** Leaving it early closes the connection. */
  body: AsyncIterable<Uint8Array>;
}

/** A reply of 128,000 tokens, each in a frame of its own, takes less than half of this. */
const MAX_RESPONSE_BYTES = 2 ** 27;
const CONNECT_MS = 10_000;
const SILENCE_MS = 300_000;
/** A kept connection that breaks sooner than this was closed before the request came. */
const STALE_MS = 2000;
/** Many servers close an idle connection after 5 s, and a request sent just then is lost. */
const POOLING = { keepAlive: true, keepAliveMsecs: 60_000, timeout: 4000 };
/** Where NODE_USE_ENV_PROXY, and undici's setGlobalDispatcher, leave the proxy for `fetch`: from Node 26, and before. */
const DISPATCHERS = [Symbol.for("undici.globalDispatcher.2"), Symbol.for("undici.globalDispatcher.1")];

// From Node 22 on, an import of node:http loads all of fetch too.
const load = createRequire(import.meta.url);
const agents: Record<string, Agent> = {};

/**
 * The one way to a provider. It follows no redirect, which would carry the key's header to wherever it points, and
 * reads no body without end. node:http takes a fraction of the time and memory of `fetch`, but knows no dispatcher.
 */
export async function post(url: URL, posting: Posting): Promise<Answer> {
  const dispatcher = DISPATCHERS.map((key): object | undefined => Reflect.get(globalThis, key)).find(Boolean);
  const send = dispatcher && dispatcher.constructor.name !== "Agent" ? throughDispatcher : directly;
  const { body, ...head } = await send(url, posting);
  return { body: bounded(body), ...head };
}

function directly(url: URL, posting: Posting): Promise<Answer> {
  const { headers, body, signal } = posting;
  const client: typeof import("node:http") = load(url.protocol === "https:" ? "node:https" : "node:http");
  agents[url.protocol] ??= new client.Agent(POOLING);
  const options: RequestOptions = {
    method: methodOf(posting),
    agent: agents[url.protocol],
    headers: { accept: "*/*", "accept-encoding": "gzip, deflate", ...headers },
    timeout: CONNECT_MS,
  };
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    let response: IncomingMessage | undefined;
    const request = client.request(url, options, (incoming) => {
      response = incoming;
      const { statusCode: status = 0, statusMessage: statusText = "" } = incoming;
      resolve({ status, statusText, headers: incoming.headers as Answer["headers"], body: unzipped(incoming) });
    });
    const end = (reason: Error): void => void (response ?? request).destroy(reason);
    const abort = (): void => end(signal?.reason);
    signal?.addEventListener("abort", abort);
    request.on("close", () => signal?.removeEventListener("abort", abort));
    const sentAt = performance.now();
    request.on("error", (error: NodeJS.ErrnoException) => {
      // llama.cpp closes the connection after each stream, and does not say that it will.
      const wasClosed = request.reusedSocket && !response && (error.code === "ECONNRESET" || error.code === "EPIPE");
      if (wasClosed && performance.now() - sentAt < STALE_MS) resolve(directly(url, posting));
      else reject(error);
    });
    // This one begins once it is connected.
    request.setTimeout(SILENCE_MS, () => {
      const what = request.socket?.connecting
        ? `no connection in ${CONNECT_MS / 1000}`
        : `silent for ${SILENCE_MS / 1000}`;
      end(Object.assign(new Error(`${what} s`), { code: "ETIMEDOUT" }));
    });
    request.end(body);
  });
}

function methodOf({ body }: Posting): string {
  return body === undefined ? "GET" : "POST";
}

function unzipped(response: IncomingMessage): Readable {
  if (!/^(x-gzip|gzip|deflate)$/i.test(response.headers["content-encoding"] ?? "")) return response;
  const zlib: typeof import("node:zlib") = load("node:zlib");
  // A reply that ends early is told by what it lacks, as a plain one is.
  return pipeline(response, zlib.createUnzip({ finishFlush: zlib.constants.Z_SYNC_FLUSH }), () => {});
}

async function throughDispatcher(url: URL, posting: Posting): Promise<Answer> {
  const { status, statusText, headers, body } = await fetch(url, {
    ...posting,
    method: methodOf(posting),
    redirect: "manual",
  });
  return { status, statusText, headers: Object.fromEntries(headers), body: body ?? new Blob([]).stream() };
}

async function* bounded(chunks: Answer["body"]): Answer["body"] {
  let bytes = 0;
  try {
    for await (const chunk of chunks) {
      bytes += chunk.length;
      if (bytes > MAX_RESPONSE_BYTES)
        throw new Error(`the reply had not ended after ${MAX_RESPONSE_BYTES / 2 ** 20} MB`);
      yield chunk;
    }
  } catch (error) {
    // Node's word for it reads as if the user had done it.
    if (error instanceof Error && error.message === "aborted") error.message = "the other side closed the connection";
    throw error;
  }
}
