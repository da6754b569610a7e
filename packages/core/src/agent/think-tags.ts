import { jsonOrNothing } from "../json.ts";
import { type ModelReply, type ModelRequest, THINK_TAG } from "../model.ts";
import { objectsIn, withoutQuoted } from "../text/embedded.ts";

const CLOSE = "</think>";
/** With a few characters to either side, these show the tag as a word of a sentence. */
const AS_A_WORD = [
  /[\p{L}\p{N},:] <\/think>(?!\r?\n)/u,
  /["'“‘(*]<\/think>["'”’)*]/,
  /(?<!\n)<\/think>(?: \p{Ll}|[.,;:)])/u,
];
const IN_A_SENTENCE = /[\p{L}\p{N},] $|["'“‘(*]$/u;

/** Moves the `<think>` blocks of a reply from its text to its reasoning. */
export function withThinkingApart(reply: ModelReply, { messages }: ModelRequest): ModelReply {
  // A recorded reply comes this way again in a replay.
  if (reply.thinkBlock) return reply;
  const thoughts: string[] = [];
  let thinkBlock: ModelReply["thinkBlock"];
  let { text } = reply;
  const take = (block: typeof thinkBlock, start: number, close: number | undefined): void => {
    thoughts.push(text.slice(start, close === undefined ? undefined : Math.max(0, close)));
    text = close === undefined ? "" : text.slice(close + CLOSE.length).trimStart();
    thinkBlock = close === undefined ? "unfinished" : (thinkBlock ?? block);
  };

  const earlier = messages.at(-2);
  if (!opensBlock(text)) {
    if (earlier?.role === "assistant" && opensBlock(earlier.text) && !earlier.text.includes(CLOSE)) {
      // The cut may have fallen inside the closing tag.
      const carried = earlier.text.slice(-CLOSE.length);
      const close = closeOfOpenBlock(carried + text);
      if (close !== undefined) take("begun earlier", 0, close - carried.length);
      else if (reply.stop === "length" && !reply.reasoning && reply.toolCalls.length === 0)
        take("unfinished", 0, close);
    } else {
      // Some templates open the block in the prompt. A server that gives the reasoning apart has seen its end.
      const close = closeIn(text, { mayBeOpen: false });
      if (close !== undefined && !(reply.reasoning && text.slice(0, close).trim())) take("begun earlier", 0, close);
    }
  }
  if (opensBlock(text)) {
    const start = text.indexOf(THINK_TAG) + THINK_TAG.length;
    const close = closeOfOpenBlock(text);
    const isSubject = close === undefined && reply.stop === "end" && /^ \p{Ll}/u.test(text.slice(start));
    if (!isSubject) take("whole", start, close);
  }
  // Servers that add a block of their own leave the model's right behind it.
  while (thinkBlock && opensBlock(text) && text.includes(CLOSE)) take("whole", THINK_TAG.length, text.indexOf(CLOSE));
  const later = laterBlocksIn(text);
  if (later.length > 0) {
    thoughts.push(...later.map(({ start, end }) => text.slice(start + THINK_TAG.length, end - CLOSE.length)));
    const kept = [0, ...later.map(({ end }) => end)].map((from, index) => text.slice(from, later[index]?.start));
    text = kept.join("");
    thinkBlock ??= "whole";
  }
  if (!thinkBlock) return reply;
  const reasoning = [reply.reasoning, ...thoughts].filter((thought) => thought?.trim()).join("\n\n");
  return { ...reply, text, thinkBlock, ...(reasoning && { reasoning }) };
}

function opensBlock(text: string): boolean {
  return text.trimStart().startsWith(THINK_TAG);
}

function closeOfOpenBlock(text: string): number | undefined {
  return closeIn(text, { mayBeOpen: true }) ?? (text.includes(CLOSE) ? text.indexOf(CLOSE) : undefined);
}

/** The first closing tag that is neither quoted, nor inside JSON, nor a word of a sentence. */
function closeIn(text: string, { mayBeOpen }: { mayBeOpen: boolean }): number | undefined {
  for (const { tag, index } of tagsIn(text)) {
    if (tag !== CLOSE) {
      if (mayBeOpen) continue;
      return undefined;
    }
    // Where a block is known to be open, only quoting tells a tag that does not close it.
    const around = text.slice(Math.max(0, index - 2), index + CLOSE.length + 2);
    if (mayBeOpen || !AS_A_WORD.some((pattern) => pattern.test(around))) return index;
  }
  return undefined;
}

/** The whole blocks that follow some text. One that begins in mid-sentence is something that the answer shows. */
function laterBlocksIn(text: string): { start: number; end: number }[] {
  const blocks = [];
  let start: number | undefined;
  for (const { tag, index } of tagsIn(text)) {
    if (tag !== CLOSE) {
      if (!IN_A_SENTENCE.test(text.slice(Math.max(0, index - 2), index))) start ??= index;
    } else if (start !== undefined) {
      blocks.push({ start, end: index + CLOSE.length });
      start = undefined;
    }
  }
  return blocks;
}

/** The tags that are neither quoted nor inside JSON, if the text closes a block at all. */
function* tagsIn(text: string): Iterable<{ tag: string; index: number }> {
  if (!text.includes(CLOSE)) return;
  const data = objectsIn(text)
    .filter((span) => span.text.includes("think>") && jsonOrNothing(span.text))
    .reverse();
  for (const { 0: tag, index } of withoutQuoted(text).matchAll(/<\/?think>/g)) {
    let span = data.at(-1);
    for (; span && span.index + span.text.length <= index; span = data.at(-1)) data.pop();
    if (!span || span.index > index) yield { tag, index };
  }
}
