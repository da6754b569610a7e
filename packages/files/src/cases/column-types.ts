import * as z from "zod";

type JsonSchema = z.core.JSONSchema.JSONSchema;

/** What a parameter accepts. */
export interface ColumnType {
  /** JSON Schema's names of the types of which any value will do. */
  types: Set<string>;
  /** The values of its enums and literals. */
  choices: unknown[];
  isRequired: boolean;
}

/** The type of each column, or `undefined` where the schema names none. */
export type ColumnTypes = (name: string) => ColumnType | undefined;

const cache = new WeakMap<z.ZodType, ColumnTypes>();

export function columnTypesOf(schema: z.ZodType | undefined): ColumnTypes {
  if (!schema) return () => undefined;
  const columnTypes = cache.get(schema) ?? describe(schema);
  cache.set(schema, columnTypes);
  return columnTypes;
}

function describe(schema: z.ZodType): ColumnTypes {
  // The JSON Schema of the input has seen through every wrapper. With no metadata, none can override a type.
  const root = z.toJSONSchema(schema, { io: "input", unrepresentable: "any", metadata: z.registry() });
  const known = new Map<string, ColumnType | undefined>();
  return (name) => {
    if (!known.has(name)) known.set(name, columnType(name, root));
    return known.get(name);
  };
}

function columnType(name: string, root: JsonSchema): ColumnType | undefined {
  const objects = branchesOf(root, root).filter(({ type }) => type === "object");
  const branches = objects.flatMap(({ properties = {}, additionalProperties }) =>
    branchesOf(Object.hasOwn(properties, name) ? properties[name] : additionalProperties, root),
  );
  const choicesOf = (branch: JsonSchema): unknown[] | undefined => ("const" in branch ? [branch.const] : branch.enum);
  const types = new Set(branches.flatMap((branch) => (choicesOf(branch) ? [] : (branch.type ?? "any"))));
  if (branches.length === 0 || types.has("any")) return undefined;
  return {
    types,
    choices: branches.flatMap((branch) => choicesOf(branch) ?? []),
    isRequired: objects.every(({ required }) => required?.includes(name)),
  };
}

/** The members of its unions and intersections, at any depth. */
function branchesOf(schema: JsonSchema | boolean | undefined, root: JsonSchema, seen = new Set()): JsonSchema[] {
  if (typeof schema !== "object" || seen.has(schema)) return [];
  seen.add(schema);
  const { $ref, anyOf, oneOf, allOf } = schema;
  const members = $ref ? [$ref === "#" ? root : root.$defs?.[$ref.replace("#/$defs/", "")]] : (anyOf ?? oneOf ?? allOf);
  return members ? members.flatMap((member) => branchesOf(member, root, seen)) : [schema];
}
