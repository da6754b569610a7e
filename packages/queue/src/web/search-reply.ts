import { jsonOrNothing } from "@are-sim/core";
import * as z from "zod";
import { shortLine } from "../notes/pieces.ts";

export const LONGEST_URL = 2000;

/** Its text comes from the web, and is not framed. */
export interface WebResult {
  title: string;
  url: string;
  content: string;
  publishedDate?: string;
}

export interface SearchReply {
  /** Answers and infoboxes that name a source, and then the pages. */
  results: WebResult[];
  /** Such as a calculator's. */
  unsourcedAnswers: string[];
  failedEngines: string[];
}

const text = z.string().catch("");
/** Engines differ in what they send, so one odd entry must not spoil the rest. */
const listOf = <Item extends z.ZodType>(item: Item) =>
  z.array(z.unknown()).transform((items) => items.flatMap((each) => item.safeParse(each).data ?? []));

const Reply = z.object({
  results: listOf(z.object({ url: text, title: text, content: text, publishedDate: text })),
  // Plain strings in searx, and in SearXNG before 2025.
  answers: listOf(
    z.union([z.string().transform((answer) => ({ answer, url: "" })), z.object({ answer: z.string(), url: text })]),
  ).catch([]),
  infoboxes: listOf(
    z.object({ infobox: text, id: text, content: text, urls: listOf(z.object({ url: text })).catch([]) }),
  ).catch([]),
  unresponsive_engines: listOf(z.array(text).transform((parts) => parts.slice(0, 2).join(": "))).catch([]),
});

export function parseReply(body: string): SearchReply | undefined {
  const reply = Reply.safeParse(jsonOrNothing(body)).data;
  if (!reply) return undefined;
  const found: WebResult[] = [
    ...reply.answers.map(({ answer, url }) => ({ title: "Instant answer", url, content: answer })),
    ...reply.infoboxes.map(({ infobox, id, content, urls }) => ({
      title: infobox,
      url: isWebAddress(id) ? id : (urls[0]?.url ?? ""),
      content,
    })),
    ...reply.results,
  ];
  const byUrl = new Map<string, WebResult>();
  for (const { title, url, content, publishedDate } of found) {
    if (!isWebAddress(url)) continue;
    const { href } = new URL(url);
    if (href.length > LONGEST_URL) continue;
    const earlier = byUrl.get(href)?.content ?? "";
    byUrl.set(href, {
      title: shortLine(title, 200),
      url: href,
      content: shortLine(earlier.includes(content) ? earlier : `${earlier} ${content}`, 1000),
      ...(publishedDate && { publishedDate: shortLine(publishedDate, 40) }),
    });
  }
  return {
    results: [...byUrl.values()],
    unsourcedAnswers: reply.answers
      .filter(({ url }) => !isWebAddress(url))
      .slice(0, 3)
      .map(({ answer }) => shortLine(answer, 1000)),
    // These reach the agent outside a frame, so they keep no character that could make one.
    failedEngines: reply.unresponsive_engines.map((engine) => engine.replace(/[^\p{L}\p{N} .:-]/gu, " ")),
  };
}

export function isWebAddress(address: string): boolean {
  return /^https?:\/\//i.test(address) && URL.canParse(address);
}
