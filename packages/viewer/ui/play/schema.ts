import type { Json } from "../../src/api.ts";

/** The part of JSON Schema that a form can show. */
export interface Schema {
  $ref?: string;
  type?: string | string[];
  description?: string;
  default?: Json;
  enum?: Json[];
  anyOf?: Schema[];
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  minItems?: number;
  maxItems?: number;
  minimum?: number;
  maximum?: number;
}

export function resolved({ $ref, ...own }: Schema, root: Schema): Schema {
  if (!$ref?.startsWith("#")) return own;
  const keys = $ref.split("/").slice(1);
  const target = keys.reduce<unknown>((inner, key) => (inner as Record<string, unknown> | undefined)?.[key], root);
  return { ...(target as Schema | undefined), ...own };
}

export function choicesOf(schema: Schema): Json[] | undefined {
  return schema.enum ?? (schema.type === "boolean" ? [true, false] : schema.type === "null" ? [null] : undefined);
}

/** The forms that a value may take, if there is more than one. */
export function variantsOf(schema: Schema): Schema[] | undefined {
  const { anyOf, type } = schema;
  return anyOf ?? (Array.isArray(type) ? type.map((type) => ({ ...schema, type })) : undefined);
}

/** A member of a union goes by its constant, or that of its discriminator, or else by its type. */
export function nameOf(variant: Schema): string {
  const constant = [variant, ...Object.values(variant.properties ?? {})].find((each) => each.enum?.length === 1);
  return String(constant?.enum?.[0] ?? variant.type ?? "other");
}
