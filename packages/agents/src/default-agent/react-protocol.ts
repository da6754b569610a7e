import type { ToolCall, ToolDescription } from "@are-sim/core";
import { leadingObject } from "@are-sim/core/text";
import type { Protocol } from "./protocol.ts";

const CALL_FORM = `Action: {"action": "the tool's name", "action_input": {"argument": "value"}}`;
const FORMAT = `To call a tool, write a line of reasoning and then the call, in exactly this form:

Thought: why the call is needed
${CALL_FORM}

You may write several Actions. Then stop: each result comes back to you as an Observation.
When the work is done, write "Final Answer:" and then your whole message to the user.

The tools:`;

/** Small models dress the keywords in bold and the JSON in a code fence. */
const ACTION = /^[ \t*]*Action:?[ \t*]*:?\s*(?:```(?:json)?\s*)?(?=\{)/gm;
const OBSERVATION = /^[ \t*]*Observation\b/m;
const FINAL_ANSWER = /^[ \t]*(\**)Final Answer:?\1:?\s*/m;

/** Tool calls written as text, for models that have no tool calling. */
export function reactProtocol(basePrompt: string, tools: readonly ToolDescription[]): Protocol {
  const listing = tools.map(
    ({ name, description, inputSchema }) => `- ${name}: ${description} Input: ${JSON.stringify(inputSchema)}`,
  );
  const system = [`${basePrompt}\n\n${FORMAT}`, ...listing].join("\n");
  return {
    howToCall: `Make the call again in exactly this form: ${CALL_FORM}`,
    request: (messages) => ({ system, messages }),
    callsIn: ({ text }) => findActions(text),
    answerIn: ({ text }) => {
      const marker = FINAL_ANSWER.exec(text);
      return marker ? text.slice(marker.index + marker[0].length) : text;
    },
    exchange: ({ text }, results) => {
      const observations = results.map(
        ({ name, text, isError }) => `Observation (${name}): ${isError ? "Error: " : ""}${text}`,
      );
      return [
        { role: "assistant", text },
        ...(results.length > 0 ? [{ role: "user" as const, text: observations.join("\n\n") }] : []),
      ];
    },
  };
}

function findActions(text: string): ToolCall[] {
  const calls: ToolCall[] = [];
  let position = 0;
  for (const { 0: marker, index } of text.matchAll(ACTION)) {
    if (index < position) continue;
    // What follows an answer is the answer, and what follows an observation that the model made up rests on nothing.
    const between = text.slice(position, index);
    if (FINAL_ANSWER.test(between) || (calls.length > 0 && OBSERVATION.test(between))) break;
    const json = leadingObject(text.slice(index + marker.length));
    position = index + marker.length + json.length;
    calls.push(toCall(json, `action_${calls.length}`));
  }
  return calls;
}

function toCall(json: string, id: string): ToolCall {
  try {
    const { action, action_input = {} } = JSON.parse(json);
    return { id, name: String(action), input: JSON.stringify(action_input) };
  } catch {
    // The agent reports the broken JSON back to the model, as it does for a native call.
    return { id, name: "Action", input: json };
  }
}
