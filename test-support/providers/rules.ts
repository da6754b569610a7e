import { isDeepStrictEqual } from "node:util";
import * as z from "zod";

export class Refusal extends Error {
  constructor(message, status = 400) {
    super(message);
    this.status = status;
  }
}

/** A rule whose breach the real server refuses. */
export function demand(holds, message, status = 400) {
  if (!holds) throw new Refusal(message, status);
}

/** A breach that the real server lets pass, to the model's cost. Here it is refused, so that it shows. */
export function demandBack(returned, sent, what) {
  demand(
    isDeepStrictEqual(...JSON.parse(JSON.stringify([returned, sent]))),
    `${what} did not come back as sent: ${JSON.stringify(returned)} for ${JSON.stringify(sent)}`,
  );
}

/** `unknownField` words the refusal of a field, given its path. */
export function demandShape(shape, body, unknownField, status = 400) {
  const [issue] = shape.safeParse(body).error?.issues ?? [];
  if (!issue) return;
  const path = [...issue.path, ...(issue.keys?.slice(0, 1) ?? [])].join(".");
  throw new Refusal(issue.keys ? unknownField(path) : `${path}: ${issue.message}`, status);
}

/** Fields that are allowed, and not looked into. */
export const allowed = (names) => Object.fromEntries(names.match(/\w+/g).map((name) => [name, z.unknown().optional()]));

export const TOOL_NAME = z.string().regex(/^[\w-]{1,64}$/);
export const JSON_OBJECT = z.looseObject({});
export const OBJECT_SCHEMA = z.looseObject({
  type: z.literal("object"),
  ...Object.fromEntries(["anyOf", "oneOf", "allOf"].map((key) => [key, z.never().optional()])),
});

/** A JSON schema and all the schemas in it. */
export function schemasIn(schema) {
  if (typeof schema !== "object") return [];
  const { properties = {}, $defs = {}, anyOf = [], oneOf = [], allOf = [], items } = schema;
  const inner = [...Object.values(properties), ...Object.values($defs), ...anyOf, ...oneOf, ...allOf, items];
  return [schema, ...inner.flatMap(schemasIn)];
}

/** What OpenAI and Groq ask of a schema that is marked `strict`. */
export function demandStrictSchema(schema) {
  for (const { type, properties = {}, required = [], additionalProperties, oneOf, allOf } of schemasIn(schema)) {
    demand(!oneOf && !allOf, "Invalid schema: 'oneOf' and 'allOf' are not permitted.");
    if (type !== "object") continue;
    demand(additionalProperties === false, "Invalid schema: 'additionalProperties' is required to be false.");
    demand(
      Object.keys(properties).every((key) => required.includes(key)),
      "Invalid schema: 'required' is required to include every key in properties.",
    );
  }
}
