import { isDeepStrictEqual } from "node:util";
import { demand, demandBack, schemasIn } from "./rules.ts";

// What Claude Opus 5.5 asks on every platform. A conversation here is `{ head, messages }`: the system prompt with the
// tools, and messages of Anthropic's blocks, with no marks for the cache.

const blocksOf = (messages) => messages.flatMap(({ role, content }) => content.map((block) => ({ role, ...block })));

/** `earlier` has each reply's `content`, with the conversation that it answered. */
export function demandThinkingIntact({ head, messages }, earlier) {
  for (const [index, { content }] of messages.entries()) {
    for (const [position, block] of content.entries()) {
      const invalid = `messages.${index}.content.${position}: Invalid \`signature\` in \`thinking\` block.`;
      if (block.type !== "thinking") continue;
      const source = earlier.find((each) => each.content.some((sent) => isDeepStrictEqual(sent, block)));
      demand(source, invalid);
      const sentAt = source.content.findIndex(({ signature }) => signature === block.signature);
      demand(
        isDeepStrictEqual(
          [head, blocksOf(messages.slice(0, index)), content.slice(0, position)],
          [source.head, blocksOf(source.messages), source.content.slice(0, sentAt)],
        ),
        `${invalid} The block is bound to a different conversation.`,
      );
    }
    const source = earlier.find((each) => each.content.some(({ id }) => id && content.some((b) => b.id === id)));
    if (source && !source.isPiece) demandBack(content, source.content, `messages.${index}`);
  }
}

export function demandAcceptedSettings({ thinking, temperature = 1, top_p, top_k, forcesTool, outputSchema }) {
  demand(!forcesTool, 'tool_choice: type "tool" and "any" are not supported for this model.');
  demand(
    !thinking || thinking.type === "adaptive",
    `"thinking.type.${thinking?.type}" is not supported for this model.`,
  );
  demand(temperature === 1 && !top_p && !top_k, "Sampling parameters are not supported for this model.");
  for (const schema of schemasIn(outputSchema)) {
    const refused = Object.keys(schema).find((key) =>
      /^(oneOf|not|multipleOf|maxItems|(min|max)(imum|Length)|exclusive\w+)$/.test(key),
    );
    demand(
      !refused && !(schema.minItems > 1),
      `output_config.format.schema: '${refused ?? "minItems"}' is not supported`,
    );
    demand(
      schema.type !== "object" || schema.additionalProperties === false,
      "output_config.format.schema: For 'object' type, 'additionalProperties' must be explicitly set to false",
    );
  }
}

/** A message's calls are answered at the start of the next one, and nothing else is. */
export function demandCallsAnswered(messages) {
  let open = [];
  for (const [index, { content }] of [...messages, { content: [] }].entries()) {
    const answered = content.flatMap((block) => block.tool_use_id ?? []);
    const missing = open.filter((id) => !content.slice(0, open.length).some((block) => block.tool_use_id === id));
    demand(
      missing.length === 0,
      `messages.${index}: \`tool_use\` ids were found without \`tool_result\` blocks immediately after: ${missing}`,
    );
    demand(answered.length === open.length, `messages.${index}: unexpected \`tool_use_id\` in \`tool_result\` blocks`);
    open = content.flatMap((block) => block.id ?? []);
  }
}
