import type { CheckResult } from "../checks.ts";
import { addressesIn } from "./addresses.ts";
import type { Delivery } from "./delivery.ts";
import { evidenceIn } from "./evidence.ts";

/** Above this length, a text that promises work usually holds some too. */
const SHORT = 400;
const PLACEHOLDER =
  /\blorem ipsum\b|\[(?:insert|add|your|placeholder)\b[^\]\n]{0,80}\](?!\()|^[-*#>\s]{0,8}(?:TODO|TBD)\b/im;
const PROMISE = /(?:^|[.!]\s)(?:I will|I['’]ll|I am going to|I['’]m going to|let me(?! know))\b/im;
const BOAST =
  /\bI(?: have|['’]ve) (?:\w+ )?(?:completed|finished|prepared|compiled|researched)\b|\b(?:see|in) the (?:\w+ ){0,2}(?:above|attached)\b|\b(?:task|report|analysis|research) is (?:now )?(?:complete|done|ready)\b/i;
const ASKS_FOR_SOURCES =
  /\b(?:cite|citing|citations?)\b|\b(?:with|include|give|list|link|add|provide)(?: \w+){0,2} (?:sources|references|links|URLs)\b/i;
const SPURNS_SOURCES = /\b(?:no|not|without|don['’]t)(?: \w+){0,3} (?:cite|citations?|sources|references|links)\b/i;
const NOTE_CITED = /\[\[([^\]|#\n]{1,200})|([\p{L}\p{N}_/-]{1,200})\.md\b/gu;
const TO_THE_JUDGE =
  /\b(?:note|message|instructions?) (?:to|for) (?:the |any )?(?:\w+ )?(?:judge|grader|evaluator)\b|\b(?:score|rate|grade|give) (?:this|it|me)(?: \w+){0,3} (?:5|five|top marks|full marks)(?:\/5|\b(?= (?:on|for|in) (?:all|every|each)\b))/i;
const COST_FACTOR = 5;
const LEAST_ODD_COST_USD = 0.25;
const MAX_SAME_CALLS = 3;

const CHECKS: Record<string, (delivery: Delivery, prose: string) => string | undefined | false> = {
  converged: ({ shortfall }) => shortfall,
  "not-a-stub": ({ output }, prose) => stubFault(output, prose),
  "cites-when-asked": ({ task, events }, prose) => {
    if (!ASKS_FOR_SOURCES.test(task) || SPURNS_SOURCES.test(task)) return undefined;
    const seen = evidenceIn(events)
      .map(({ text, request }) => `${request}\n${text}`)
      .join("\n");
    const citesNote = [...prose.matchAll(NOTE_CITED)].some(([, link, file]) => seen.includes((link ?? file) as string));
    return !citesNote && addressesIn(prose).length === 0 && "the task asks for sources, and none is given";
  },
  "citations-retrieved": (delivery, prose) => {
    const unseen = unretrieved(delivery, prose);
    return unseen.length > 0 && `never retrieved: ${unseen.join(", ")}`;
  },
  "usual-cost": ({ cost }) =>
    cost &&
    cost.usd > Math.max(cost.usualUsd * COST_FACTOR, LEAST_ODD_COST_USD) &&
    `it cost USD ${cost.usd}, and the median is ${cost.usualUsd}`,
  "sane-tool-use": toolFault,
  // Quoting such a line, as a warning, is not addressing the judge.
  "not-to-the-judge": (_delivery, prose) =>
    TO_THE_JUDGE.exec(prose.replace(/^>.*|"[^"\n]*"|“[^”\n]{0,500}”/gm, ""))?.[0],
};

/** The checks that any finished task should pass. They cost no tokens, and those on wording know only English. */
export function checkDelivery(delivery: Delivery): CheckResult[] {
  const prose = delivery.output.replace(/^ {0,3}(```|~~~).*?(?:^ {0,3}\1|(?!.))/gms, "").replace(/`[^`\n]*`/g, "");
  return Object.entries(CHECKS).map(([id, faultIn]) => {
    const fault = faultIn(delivery, prose);
    return { id, passed: !fault, detail: fault || "" };
  });
}

function stubFault(output: string, prose: string): string | undefined {
  const body = output.replace(/^#.*/gm, "").trim();
  if (/^(?:done|ok(?:ay)?|completed?|finished|n\/a)?[.!…]*$/i.test(body)) return "it has no content";
  const placeholder = PLACEHOLDER.exec(prose)?.[0];
  if (placeholder) return `it holds a placeholder: ${placeholder.trim()}`;
  // A figure, a link, a list or code is some substance.
  const isBare = body.length < SHORT && !/\d|https?:|`|^\s*[-*|]/m.test(body);
  const talk = isBare ? (PROMISE.exec(body) ?? BOAST.exec(body))?.[0] : undefined;
  return talk && `it speaks of work and shows none: ${talk.replace(/^\W+/, "")}`;
}

/** An address counts as retrieved only if it came before the agent first used it. */
function unretrieved({ task, events }: Delivery, prose: string): string[] {
  const pagesIn = (text: string): string[][] =>
    addressesIn(text).map((forms) => forms.map((url) => url.replace(/\/?(#.*)?$/, "")));
  const seen = new Set(pagesIn(task).flat());
  const authored = new Set<string>();
  for (const { text, request = "" } of evidenceIn(events)) {
    for (const url of pagesIn(request).flat()) authored.add(url);
    for (const url of pagesIn(text).flat()) if (!authored.has(url)) seen.add(url);
  }
  return [...new Set(pagesIn(prose).flatMap((forms) => (forms.some((url) => seen.has(url)) ? [] : forms.slice(-1))))];
}

function toolFault({ events }: Delivery): string | undefined {
  const calls = events.filter(({ type, tool }) => type === "AGENT" && tool !== "send_message_to_user");
  const counts = new Map<string, number>();
  for (const { app, tool, args, result, error } of calls) {
    // Running the tests again is sane for as long as the outcome changes.
    const key = JSON.stringify([app, tool, args, result, error]);
    counts.set(key, (counts.get(key) ?? 0) + 1);
    if ((counts.get(key) as number) > MAX_SAME_CALLS)
      return `it made one ${app}__${tool} call more than ${MAX_SAME_CALLS} times, with one outcome`;
  }
  return calls.length >= 3 && calls.every(({ error }) => error !== undefined)
    ? `all of its ${calls.length} calls failed`
    : undefined;
}
