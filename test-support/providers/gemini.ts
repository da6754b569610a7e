import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { allowed, demand, demandBack, demandShape, JSON_OBJECT } from "./rules.ts";
import { piecesOf, serverEvents, signatureOf } from "./wire.ts";

/** Google's subset of OpenAPI. Full JSON Schema goes in the fields whose names end in `JsonSchema`. */
const SCHEMA = z.lazy(() =>
  z
    .strictObject({
      type: z.string().regex(/^(string|number|integer|boolean|array|object|null)$/i),
      enum: z.array(z.string()),
      properties: z.record(z.string(), SCHEMA),
      items: SCHEMA,
      anyOf: z.array(SCHEMA),
      ...allowed(`default description example format maxItems maxLength maxProperties maximum minItems minLength
        minProperties minimum nullable pattern propertyOrdering required title`),
    })
    .partial()
    .refine(({ type, items }) => items || !/array/i.test(type), "items: missing field"),
);
const PART = z
  .strictObject({
    text: z.string(),
    functionCall: z.strictObject({ name: z.string(), args: JSON_OBJECT.optional(), ...allowed("id") }),
    functionResponse: z.strictObject({ name: z.string(), response: JSON_OBJECT, ...allowed("id") }),
    ...allowed("thought thoughtSignature"),
  })
  .partial();
const PARTS = z.array(PART).min(1, "contents.parts must not be empty");
const DECLARATION = z.strictObject({
  name: z.string().regex(/^[a-z_][\w.:-]{0,63}$/i),
  parameters: SCHEMA.optional(),
  ...allowed("description parametersJsonSchema"),
});
const REQUEST = z.strictObject({
  contents: z.array(z.strictObject({ role: z.enum(["user", "model"]), parts: PARTS })).min(1),
  systemInstruction: z.strictObject({ parts: PARTS, ...allowed("role") }).optional(),
  tools: z.array(z.strictObject({ functionDeclarations: z.array(DECLARATION) })).optional(),
  generationConfig: z
    .strictObject({
      responseSchema: SCHEMA.optional(),
      thinkingConfig: z.strictObject(allowed("includeThoughts thinkingBudget thinkingLevel")).optional(),
      ...allowed(`candidateCount frequencyPenalty maxOutputTokens presencePenalty responseJsonSchema responseMimeType
        responseModalities seed stopSequences temperature topK topP`),
    })
    .optional(),
  ...allowed("toolConfig safetySettings cachedContent"),
});
const STATUSES = { 400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 404: "NOT_FOUND" };
/** Google's stand-in, for a call that Gemini did not make. */
const NO_SIGNATURE = "skip_thought_signature_validator";

/** Gemini 3's `generateContent`, at Google AI or on Vertex. */
export function gemini({ onVertex = false } = {}) {
  return {
    check({ body }, exchanges) {
      demandShape(REQUEST, body, (path) => `Invalid JSON payload received. Unknown name "${path}": Cannot find field.`);
      demand(body.contents.at(-1).role === "user", "Requests ending with a model turn are not supported.");
      demandCallsAnswered(body.contents, onVertex);
      demandSignatures(body.contents, exchanges);
    },
    error: ({ status, message }) => ({ error: { code: status, message, status: STATUSES[status] } }),
    isStreamed: ({ url }) => url.searchParams.get("alt") === "sse",
    reply,
    stream,
  };
}

const callsIn = (parts) => parts.filter((part) => part.functionCall);

function demandCallsAnswered(contents, onVertex) {
  for (const [index, { parts }] of contents.entries()) {
    const called = callsIn(contents[index - 1]?.parts ?? []).map((part) => part.functionCall.name);
    const answered = parts.flatMap((part) => part.functionResponse?.name ?? []);
    demand(
      called.length === answered.length,
      "Please ensure that the number of function response parts is equal to the number of function call parts of the function call turn.",
    );
    // These calls have no ids, so only the order pairs them.
    demandBack(answered, called, "The order of the calls");
    const isMixed = answered.length > 0 && answered.length < parts.length;
    demand(!(onVertex && isMixed), "Requests ending with a model turn are not supported.");
  }
}

function demandSignatures(contents, exchanges) {
  const sent = exchanges.flatMap(({ reply, isPiece }) =>
    reply.candidates[0].content.parts.map((part) => ({ ...part, isPiece })),
  );
  const turnStart = contents.findLastIndex(({ role, parts }) => role === "user" && parts.some((part) => part.text));
  for (const [index, { parts }] of contents.entries()) {
    for (const { thoughtSignature = NO_SIGNATURE } of parts) {
      const isKnown = sent.some((part) => part.thoughtSignature === thoughtSignature);
      demand(isKnown || thoughtSignature === NO_SIGNATURE, "Corrupted thought signature.");
    }
    const [first] = callsIn(parts);
    if (!first) continue;
    demand(
      first.thoughtSignature || index < turnStart,
      "Function call is missing a thought_signature in functionCall parts.",
    );
    const { name, args } = first.functionCall;
    const source = sent.find((part) => isDeepStrictEqual(part.functionCall, { name, args }));
    if (source && !source.isPiece) demandBack(first.thoughtSignature, source.thoughtSignature, "A call's signature");
  }
}

function reply({ body }, { id, parts: scripted, isCut }, { input, cached, output, reasoning }) {
  const isShown = body.generationConfig?.thinkingConfig?.includeThoughts;
  const parts = scripted.flatMap(({ think, say, call, args }) => {
    if (call) return { functionCall: { name: call, args } };
    if (say) return { text: say };
    return isShown ? { text: think, thought: true } : [];
  });
  // Of parallel calls, only the first is signed. With no call, the last part is.
  const signed = callsIn(parts)[0] ?? parts.findLast((part) => !part.thought);
  if (signed) signed.thoughtSignature = signatureOf(id);
  return {
    candidates: [{ content: { role: "model", parts }, finishReason: isCut ? "MAX_TOKENS" : "STOP", index: 0 }],
    usageMetadata: {
      promptTokenCount: input,
      candidatesTokenCount: output - reasoning,
      thoughtsTokenCount: reasoning,
      totalTokenCount: input + output,
      ...(cached > 0 && { cachedContentTokenCount: cached }),
    },
    modelVersion: "gemini-3.8-flash",
    responseId: `response${id}`,
  };
}

function stream({ candidates: [{ content, finishReason }], ...rest }) {
  const chunk = (part, ending) => ({
    candidates: [{ content: { role: "model", parts: [part] }, ...ending, index: 0 }],
    ...rest,
  });
  const pieces = content.parts.flatMap((part) =>
    part.text ? piecesOf(part.text).map((text) => ({ text, thought: part.thought })) : part,
  );
  // The signature of a text comes after it, on an empty part.
  const { thoughtSignature } = content.parts.findLast((part) => part.text && !part.thought) ?? {};
  return serverEvents(
    [...pieces.map((part) => chunk(part)), chunk({ text: "", thoughtSignature }, { finishReason })],
    "\r\n",
  );
}
