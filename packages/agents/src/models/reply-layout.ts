import type {
  JSONValue,
  LanguageModelV3Message,
  LanguageModelV3ReasoningPart,
  LanguageModelV3TextPart,
  SharedV3ProviderOptions,
} from "@ai-sdk/provider";
import { jsonOrNothing, type Message } from "@are-sim/core";

type CallSlot = { type: "call"; id: string; providerOptions?: SharedV3ProviderOptions };

/** One part of a reply, with what its provider attached to it. */
export type Block = LanguageModelV3TextPart | LanguageModelV3ReasoningPart | CallSlot;

/** What it takes to give a reply back as it came. */
interface ProviderData {
  /** What opens the reply. */
  reasoning: LanguageModelV3ReasoningPart[];
  /** By the id of the call. */
  calls: Record<string, SharedV3ProviderOptions>;
  /** All that follows, unless that is one plain text and then the calls. */
  rest?: Block[];
  /** OpenRouter's `reasoning_details`, which belong to the whole reply. */
  details?: JSONValue;
}

type AssistantContent = Extract<LanguageModelV3Message, { role: "assistant" }>["content"];

/** What a model says. OpenAI marks the remarks that it makes on the way, and those are no part of its answer. */
export function textOf(blocks: readonly Block[]): string {
  const phaseOf = ({ providerOptions = {} }: Block): unknown =>
    (providerOptions.openai ?? providerOptions.azure)?.phase;
  const hasAnswer = blocks.some((block) => block.type === "text" && block.text && phaseOf(block) === "final_answer");
  let [text, isApart] = ["", false];
  for (const block of blocks) {
    isApart ||= block.type === "call" || Boolean(phaseOf(block));
    if (block.type !== "text" || !block.text || (hasAnswer && phaseOf(block) === "commentary")) continue;
    text += isApart && /\S/.test(text.at(-1) ?? "") ? `\n\n${block.text}` : block.text;
    isApart = false;
  }
  return text;
}

export function providerDataOf(all: readonly Block[], given?: JSONValue): ProviderData | undefined {
  const blocks = all.filter((block) => block.type !== "text" || block.text || block.providerOptions);
  const firstOther = blocks.findIndex(({ type }) => type !== "reasoning");
  const reasoning = blocks.slice(0, firstOther < 0 ? undefined : firstOther) as LanguageModelV3ReasoningPart[];
  const rest = blocks
    .slice(reasoning.length)
    .map((block): Block => (block.type === "call" ? { type: "call", id: block.id } : block));
  const calls = Object.fromEntries(
    blocks.flatMap((block) =>
      block.type === "call" && block.providerOptions ? [[block.id, block.providerOptions]] : [],
    ),
  );
  const isPlain = rest.every(
    ({ type, providerOptions }, index) => type === "call" || (type === "text" && index === 0 && !providerOptions),
  );
  const details = Array.isArray(given) && given.length > 0 ? given : undefined;
  if (!isPlain) return { reasoning, calls, details, rest };
  return details || reasoning.length > 0 || Object.keys(calls).length > 0 ? { reasoning, calls, details } : undefined;
}

/** A reply in the order in which it came. If it has been changed since, as by a continuation, in the plain order. */
export function toSdkReply({
  text,
  toolCalls = [],
  providerData,
}: Extract<Message, { role: "assistant" }>): LanguageModelV3Message {
  const { reasoning = [], calls = {}, rest, details } = (providerData ?? {}) as Partial<ProviderData>;
  const plain: Block[] = [{ type: "text", text }, ...toolCalls.map(({ id }): Block => ({ type: "call", id }))];
  const idsIn = (blocks: Block[]): string => blocks.flatMap((block) => (block.type === "call" ? block.id : [])).join();
  const isIntact = !rest || (textOf(rest) === text && idsIn(rest) === idsIn(plain));
  // Reasoning is bound to the parts around it.
  const blocks = isIntact ? [...reasoning, ...(rest ?? plain)] : plain;
  const remaining = toolCalls.values();
  const content = blocks.flatMap((block): AssistantContent => {
    if (block.type === "reasoning") return [block];
    if (block.type === "text") return block.text.trim() || block.providerOptions ? [block] : [];
    const { id, name, input } = remaining.next().value as (typeof toolCalls)[number];
    const providerOptions = Object.hasOwn(calls, id) ? calls[id] : undefined;
    return [{ type: "tool-call", toolCallId: id, toolName: name, input: objectIn(input), providerOptions }];
  });
  const providerOptions = isIntact && details ? { openrouter: { reasoning_details: details } } : undefined;
  return { role: "assistant", content, providerOptions };
}

/** Providers refuse a history whose calls have anything but an object as their arguments. */
function objectIn(json: string): object {
  const value = jsonOrNothing(json);
  return typeof value === "object" && value !== null && !Array.isArray(value) ? value : {};
}
