import { lookup } from "node:dns/promises";
import { get as getHttp, type IncomingMessage } from "node:http";
import { get as getHttps } from "node:https";
import type { LookupFunction } from "node:net";
import { htmlText } from "./html-text.ts";
import { readUpTo } from "./read-up-to.ts";
import { isWebAddress, LONGEST_URL } from "./search-reply.ts";

const MOST_REDIRECTS = 4;
const LARGEST_PAGE_BYTES = 2 * 2 ** 20;
const HEADERS = { "user-agent": "are-sim", accept: "text/html, text/plain", "accept-encoding": "identity" };

export type MayReach = (address: string, port: number) => boolean;

export interface Page {
  /** After redirects. */
  url: string;
  text: string;
  complete: boolean;
}

/** Fetches a page's text. Every hop, by name or by number, connects only to an address that `mayReach` allows. */
export async function fetchPage(address: string, mayReach: MayReach, signal: AbortSignal): Promise<Page> {
  let url = new URL(address);
  for (let hop = 0; hop <= MOST_REDIRECTS; hop++) {
    if (!isWebAddress(url.href) || url.username || url.password || url.href.length > LONGEST_URL) {
      throw new Error("not a plain web address");
    }
    const response = await get(url, mayReach, signal);
    try {
      const { statusCode = 0, headers } = response;
      if (statusCode < 300 || statusCode >= 400 || !headers.location)
        return { url: url.href, ...(await read(response)) };
      url = new URL(headers.location, url);
    } finally {
      response.destroy();
    }
  }
  throw new Error("too many redirects");
}

function get(url: URL, mayReach: MayReach, signal: AbortSignal): Promise<IncomingMessage> {
  const secure = url.protocol === "https:";
  const port = Number(url.port || (secure ? 443 : 80));
  return new Promise((resolve, reject) => {
    // A look-up cannot be cancelled, but it need not be waited for.
    signal.throwIfAborted();
    signal.addEventListener("abort", () => reject(signal.reason), { once: true });
    lookup(url.hostname.replace(/^\[|\]$/g, ""), { all: true })
      .then((addresses) => {
        const [first] = addresses;
        if (!first || !addresses.every(({ address }) => mayReach(address, port)))
          throw new Error("not a public address");
        // The connection uses the addresses that were checked. A second look-up could give others.
        const checked: LookupFunction = (_name, { all }, done) =>
          all ? done(null, addresses) : done(null, first.address, first.family);
        const options = { headers: HEADERS, lookup: checked, agent: false, signal };
        (secure ? getHttps : getHttp)(url, options, resolve).on("error", reject);
      })
      .catch(reject);
  });
}

async function read(response: IncomingMessage): Promise<Omit<Page, "url">> {
  const { "content-type": type = "", "content-encoding": packing = "identity" } = response.headers;
  if (response.statusCode !== 200) throw new Error(`HTTP ${response.statusCode}`);
  const isHtml = /^(?:text\/html|application\/xhtml)/i.test(type);
  if (!(isHtml || /^text\/(?:plain|markdown)/i.test(type)) || packing !== "identity") throw new Error("not text");
  const { bytes, complete } = await readUpTo(response, LARGEST_PAGE_BYTES);
  const declarations = `${type} ${isHtml ? bytes.toString("latin1", 0, 1024) : ""}`;
  const text = new TextDecoder(/charset=["']?([\w-]+)/i.exec(declarations)?.[1]).decode(bytes);
  return { text: isHtml ? await htmlText(text) : text, complete };
}
