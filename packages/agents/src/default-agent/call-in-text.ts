import { jsonOrNothing } from "@are-sim/core";
import { objectsIn, withoutQuoted } from "@are-sim/core/text";

const NAME = String.raw`([\w-]{1,64})`;
/** How chat templates open a call, up to the first sign of its arguments. */
const OPENINGS = [
  // Hermes and Qwen, Mistral up to Nemo, and Llama 3
  String.raw`(?:<tool_call>|\[TOOL_CALLS\]|<\|python_tag\|>)[\s[]*\{[^{}]{0,80}?["']name["']\s*:\s*["']${NAME}["']`,
  // Qwen3-Coder, and Llama 3.1
  String.raw`<function=${NAME}>\s*[<{]`,
  // GLM
  String.raw`<tool_call>\s*${NAME}\s*(?:<arg_key>|</tool_call>)`,
  // Mistral
  String.raw`\[TOOL_CALLS\]\s*${NAME}(?:\[CALL_ID\]|\[ARGS\]|\s*\{)`,
  String.raw`(?<![\w-])${NAME}\[ARGS\]\{`,
  // DeepSeek R1 and V3, V3.1, and from V3.2
  `<｜tool▁call▁begin｜>(?:function<｜tool▁sep｜>)?${NAME}`,
  String.raw`<(?:｜DSML｜)?invoke name="${NAME}">\s*<`,
  // gpt-oss, with or without its special tokens
  String.raw`to=functions\.${NAME}[^{\n]{0,80}\s*\{`,
  // Kimi
  String.raw`(?:<\|tool_call_begin\|>\s*(?:functions\.)?|functions\.)${NAME}:\d+\s*(?:<\|tool_call_argument_begin\|>|\{)`,
  // Gemini, and Gemma
  String.raw`print\(default_api\.${NAME}\(`,
  String.raw`call:(?:default_api:)?${NAME}\{`,
  // Llama 3.2 and 4
  String.raw`(?:^|<\|python_start\|>|<\|python_tag\|>)\[${NAME}\((?:\)|\w+=)`,
  // ReAct as other libraries prompt for it, and a cut call as the model is shown it here
  String.raw`^Action: *${NAME}\s+Action Input:`,
  String.raw`^\[Call to ${NAME}\] \{`,
].map((source) => new RegExp(source, "gm"));
const CLOSING = /[}\])>]$/;
/** The tags that a template puts around its calls. */
const WRAPPERS = /^(?:\s*<[^<>]{1,40}>){0,8}\s*/;
const NAME_KEYS = ["name", "tool", "action", "function"];
const ARGUMENT_KEYS = ["arguments", "parameters", "args", "input", "action_input"];
const CALL_KEYS = new Set([...NAME_KEYS, ...ARGUMENT_KEYS, "id", "type"]);

/**
 * The tool that a reply tries to call in its text, in a form that a chat template uses. A model stops after its calls,
 * so a call that is quoted, or that has prose on both sides, is something that an answer shows.
 */
export function callLeftIn(reply: string, isTool: (name: string) => boolean): string | undefined {
  const text = reply.trim();
  const fence = text.endsWith("\n```") ? text.lastIndexOf("```", text.length - 6) : -1;
  const [label, ...lines] = fence < 0 ? [] : text.slice(fence + 3, -3).split("\n");
  // A fence is a quotation, unless it has Gemini's label or at most one line comes before it.
  const isOwn = label === "tool_code" || !text.slice(0, fence).trim().includes("\n");
  return [...namesIn(isOwn ? lines.join("\n").trim() : ""), ...namesIn(text)].find(isTool);
}

function namesIn(text: string): string[] {
  const plain = withoutQuoted(text);
  const endsInCall = CLOSING.test(plain);
  const start = text.length - text.replace(WRAPPERS, "").length;
  const tagged = OPENINGS.flatMap((opening) =>
    Array.from(plain.matchAll(opening)).flatMap(({ 1: name, index }) =>
      endsInCall || index <= start ? (name as string) : [],
    ),
  );
  const objects = objectsIn(text);
  const bare = [objects[0], objects.at(-1)].flatMap((span) => {
    if (!span || plain[span.index] !== "{") return [];
    const after = text.slice(span.index + span.text.length).replace(/^\s*[\];]/, "");
    const isAtAnEnd = /^\[?\s*$/.test(text.slice(0, span.index)) || after.replace(WRAPPERS, "") === "";
    return isAtAnEnd ? namesCalledBy(jsonOrNothing(span.text)) : [];
  });
  return [...tagged, ...bare];
}

function namesCalledBy(value: unknown): string[] {
  const { tool_calls: list, ...rest } = Object(value);
  const calls: unknown[] = Array.isArray(list) && Object.keys(rest).length === 0 ? list : [value];
  return calls.flatMap((each) => {
    const outer = Object(each);
    const call = typeof outer.function === "object" ? Object(outer.function) : outer;
    // An object with other keys, such as a tool's description, is data.
    const isCall = Object.keys({ ...outer, ...call }).every((key) => CALL_KEYS.has(key));
    const names = NAME_KEYS.map((key) => call[key]).filter((name) => typeof name === "string");
    return isCall && ARGUMENT_KEYS.some((key) => key in call) ? names : [];
  });
}
