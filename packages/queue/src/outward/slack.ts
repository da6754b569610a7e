import { jsonOrNothing, messageOf } from "@are-sim/core";
import { clipped, oneLine } from "@are-sim/core/text";
import { z } from "zod";

const TIMEOUT_MS = 10_000;
/** Even when all of it is escaped, this stays under the 40,000 at which Slack cuts. */
const MAX_LENGTH = 3000;
const Reply = z.object({ ok: z.boolean(), error: z.string().optional() });

export interface SlackOptions {
  token: string;
  channel: string;
  /** The base of the Web API, to which the method's name is added. */
  apiUrl?: string;
  timeoutMs?: number;
}

/** Posts a notice that can neither mention nor link. It is tried once, since a repeat could post it twice. */
export async function notifySlack(options: SlackOptions, text: string): Promise<void> {
  const { channel, apiUrl = "https://slack.com/api", timeoutMs = TIMEOUT_MS } = options;
  const token = options.token.trim();
  if (!/^[!-~]+$/.test(token)) throw new Error("Slack was not notified: SLACK_BOT_TOKEN is not a token.");
  const failure = (cause: string): Error =>
    new Error(`Slack was not notified: ${cause.replaceAll(token, "[redacted]").slice(0, 300)}`);

  let response: Response;
  let body: string;
  try {
    response = await fetch(`${apiUrl.replace(/\/$/, "")}/chat.postMessage`, {
      method: "POST",
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json; charset=utf-8" },
      body: JSON.stringify({
        channel: channel.trim(),
        text: inert(oneLine(text)),
        mrkdwn: false,
        parse: "none",
        unfurl_links: false,
        unfurl_media: false,
      }),
      redirect: "error",
      signal: AbortSignal.timeout(timeoutMs),
    });
    body = await response.text();
  } catch (error) {
    const { name, cause } = error as Error;
    throw failure(name === "TimeoutError" ? `no answer in ${timeoutMs / 1000} s` : messageOf(cause ?? error));
  }
  if (!response.ok) throw failure(`HTTP ${response.status}${response.status === 429 ? ", too many messages" : ""}`);
  const reply = Reply.safeParse(jsonOrNothing(body)).data;
  if (!reply) throw failure("the answer was not from Slack's API");
  if (!reply.ok) throw failure(reply.error ?? "it gave no reason");
}

/** Slack's server also links bare addresses and domains, so a zero-width space breaks those. */
function inert(text: string): string {
  return clipped(text, MAX_LENGTH)
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replace(/:(?=\/\/)|\.(?=\p{L}{2})|@/gu, "$&\u200B");
}
