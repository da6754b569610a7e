import { App, closeApp, tool } from "@are-sim/core";
import * as z from "zod";
import { shortLine } from "../notes/pieces.ts";
import { fetchPage, type MayReach } from "./fetch-page.ts";
import { frameUntrusted } from "./frame.ts";
import { bestPassages, type Passage } from "./passages.ts";
import { isPublicAddress } from "./public-address.ts";
import type { SearchReply } from "./search-reply.ts";
import { querySearxng } from "./searxng.ts";

const PAGES_OPENED = 5;
const SUMMARIES_READ = 20;
const PAGE_TIMEOUT_SECONDS = 10;
const PAGE_CHARACTERS = 300_000;

export interface WebOptions {
  searxngUrl: string;
  searchTimeoutSeconds?: number;
  pageTimeoutSeconds?: number;
  /** Which addresses `ask` may open pages at. By default, only public ones. */
  mayReach?: MayReach;
}

/** Web search through SearXNG, and passages with sources for a question. */
export class Web extends App {
  readonly #options: WebOptions;
  readonly #closed = new AbortController();

  constructor(options: WebOptions) {
    super("Web");
    this.#options = options;
  }

  @tool({
    live: true,
    operation: "read",
    description:
      "Search the web. Gives each result's title, URL and summary. The query goes to public search engines, so keep private details out of it.",
    input: z.object({ query: z.string().max(500), limit: z.number().int().min(1).max(20).default(8) }),
  })
  async search({ query, limit = 8 }: { query: string; limit?: number }): Promise<string> {
    const reply = await this.#query(query);
    const entries = reply.results
      .slice(0, limit)
      .map(({ title, url, content, publishedDate }, rank) =>
        [`[${rank + 1}] ${title}`, `Source: ${url}`, publishedDate && `Published: ${publishedDate}`, content]
          .filter(Boolean)
          .join("\n"),
      );
    return present(`Results shown: ${entries.length} of ${reply.results.length}.`, entries, reply);
  }

  @tool({
    live: true,
    operation: "read",
    description:
      "Get evidence for a factual question. Searches the web, opens the first results, and quotes the passages that match best, each with its source URL. Answer from them, and cite the URLs. The question goes to public search engines, so keep private details out of it.",
    input: z.object({ question: z.string().max(500) }),
  })
  async ask({ question }: { question: string }): Promise<string> {
    const reply = await this.#query(question);
    const { mayReach = isPublicAddress, pageTimeoutSeconds = PAGE_TIMEOUT_SECONDS } = this.#options;
    const tried = reply.results.slice(0, PAGES_OPENED);
    const timeout = AbortSignal.timeout(pageTimeoutSeconds * 1000);
    const outcomes = await Promise.allSettled(
      tried.map(async ({ title, url }) => ({
        title,
        ...(await fetchPage(url, mayReach, AbortSignal.any([this.#closed.signal, timeout]))),
      })),
    );
    this.#closed.signal.throwIfAborted();
    const pages = outcomes.flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value] : []));

    const passages = await bestPassages(question, [
      ...pages.map(
        ({ title, url, text }): Passage => ({ title, url, origin: "page", text: text.slice(0, PAGE_CHARACTERS) }),
      ),
      ...reply.results
        .slice(0, SUMMARIES_READ)
        .map(({ title, url, content }): Passage => ({ title, url, origin: "search summary", text: content })),
    ]);
    const partial = pages.filter(({ complete, text }) => !complete || text.length > PAGE_CHARACTERS).length;
    const summary = [
      `Results: ${reply.results.length}. Pages read: ${pages.length} of ${tried.length} tried.`,
      ...(partial > 0 ? [`Too long to read to the end: ${partial}.`] : []),
      passages.length > 0
        ? "These passages share the most words with the question. If they do not answer it, say so."
        : "No passage matches the question.",
    ].join(" ");
    const entries = passages.map(
      ({ title, url, origin, text }, rank) => `[${rank + 1}] ${title} (${origin})\nSource: ${url}\n${text}`,
    );
    return present(summary, entries, reply);
  }

  override async [closeApp](): Promise<void> {
    this.#closed.abort(new Error("The task has ended."));
  }

  #query(query: string): Promise<SearchReply> {
    const { searxngUrl, searchTimeoutSeconds: timeoutSeconds } = this.#options;
    return querySearxng(searxngUrl, query, { signal: this.#closed.signal, timeoutSeconds });
  }
}

function present(summary: string, entries: string[], { unsourcedAnswers, failedEngines }: SearchReply): string {
  const blocks = [...unsourcedAnswers.map((answer) => `Instant answer, with no source: ${answer}`), ...entries];
  if (failedEngines.length > 0) {
    blocks.push(`Results may be missing, because engines failed: ${shortLine(failedEngines.join("; "), 200)}`);
  }
  return blocks.length > 0 ? `${summary}\n${frameUntrusted(blocks.join("\n\n"))}` : summary;
}
