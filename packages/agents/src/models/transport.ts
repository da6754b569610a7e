import type { Dispatcher } from "undici";
import type { Env } from "../env.ts";

export type Fetch = (url: string | URL | Request, init?: RequestInit) => Promise<Response>;

/** A reply of 128,000 tokens, each in a frame of its own, takes less than half of this. */
export const MAX_REPLY_MB = 128;
/** A kept connection that breaks sooner than this was closed before the request came. */
const STALE_MS = 2000;
/** Each connection of the pool may be such a one. */
const MAX_RESENDS = 16;
const LOOPBACK = /^http:\/\/(localhost|127(\.\d+){3}|\[::1\]|0\.0\.0\.0)(:|$)/;

const dispatchers = new Map<string, Dispatcher>();

/** A server was asked for a stream, and has answered with one JSON value. */
export class WholeReply extends Error {
  readonly response: Response;

  constructor(response: Response) {
    super("the server does not stream");
    this.response = response;
  }
}

/** As much of `fetch` as the AI SDK uses. */
export interface Transport {
  fetch: Fetch;
  /** It throws a `WholeReply` in place of an answer that is no stream. */
  fetchStream: Fetch;
}

/**
 * The one way to a provider. undici's `request` follows no redirect, which would carry the key to wherever it points,
 * and takes a fraction of the time of its `fetch`.
 */
export async function transportTo(baseUrl: string, env: Env): Promise<Transport> {
  const dispatcher = await dispatcherFor(LOOPBACK.test(new URL(baseUrl).origin) ? {} : env);
  const fetcher =
    (wantsStream: boolean): Fetch =>
    async (url, init = {}) => {
      const { statusCode: status, statusText, headers, body } = await send(dispatcher, new URL(String(url)), init);
      const chunks: AsyncIterator<Buffer> = body[Symbol.asyncIterator]();
      // Servers label their replies carelessly, so the first character decides.
      const opening = await openingOf(chunks);
      const head = { status, statusText, headers: headers as Record<string, string> };
      const response = new Response(opening.length > 0 ? streamOf(opening, chunks, () => body.destroy()) : null, head);
      if (wantsStream && response.ok && /^\s*\{/.test(String(opening))) throw new WholeReply(response);
      return response;
    };
  return { fetch: fetcher(false), fetchStream: fetcher(true) };
}

async function send(
  dispatcher: Dispatcher,
  url: URL,
  init: RequestInit,
  resends = 0,
): Promise<Dispatcher.ResponseData> {
  const sentAt = performance.now();
  try {
    return await dispatcher.request({
      origin: url.origin,
      path: url.pathname + url.search,
      method: init.method ?? "GET",
      headers: { "accept-encoding": "identity", ...(init.headers as Record<string, string>) },
      body: init.body as string,
      signal: init.signal,
    });
  } catch (error) {
    // llama.cpp closes the connection after each stream, and does not say that it will.
    const wasKept = Number((error as { socket?: { bytesRead?: number } }).socket?.bytesRead) > 0;
    if (wasKept && performance.now() - sentAt < STALE_MS && resends < MAX_RESENDS)
      return send(dispatcher, url, init, resends + 1);
    throw error;
  }
}

/** The first chunk that is more than the blanks with which gateways keep a connection open. */
async function openingOf(chunks: AsyncIterator<Buffer>): Promise<Buffer> {
  for (let next = await chunks.next(); !next.done; next = await chunks.next())
    if (/\S/.test(next.value.toString("latin1"))) return next.value;
  return Buffer.alloc(0);
}

function streamOf(opening: Buffer, rest: AsyncIterator<Buffer>, cancel: () => void): ReadableStream<Uint8Array> {
  return new ReadableStream({
    start: (controller) => controller.enqueue(opening),
    async pull(controller) {
      const { done, value } = await rest.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: () => void cancel(),
  });
}

async function dispatcherFor(env: Env): Promise<Dispatcher> {
  const variable = (name: string): string => env[name]?.trim() || env[name.toUpperCase()]?.trim() || "";
  const proxyIn = (name: string): string => {
    // As curl reads them. undici leaves names to a SOCKS proxy in any case.
    const address = variable(name)
      .replace(/^(?!.*:\/\/)(?=.)/, "http://")
      .replace(/^socks5h:/, "socks5:");
    if (!address || (URL.canParse(address) && /^(https?|socks5?):/.test(address))) return address;
    throw new Error(`${name.toUpperCase()} must be an http, https or socks5 address`);
  };
  const proxies = {
    httpProxy: proxyIn("http_proxy"),
    httpsProxy: proxyIn("https_proxy"),
    noProxy: variable("no_proxy"),
  };
  // undici makes its dispatcher that of the global `fetch` too, unless Node has loaded its own.
  void Response;
  const { EnvHttpProxyAgent } = await import("./proxy-agent.ts");
  const key = JSON.stringify(proxies);
  const options = { ...proxies, proxyTunnel: false, maxResponseSize: MAX_REPLY_MB * 2 ** 20 };
  if (!dispatchers.has(key)) dispatchers.set(key, new EnvHttpProxyAgent(options));
  return dispatchers.get(key) as Dispatcher;
}
