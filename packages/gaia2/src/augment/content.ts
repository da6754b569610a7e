import { SetupError } from "@are-sim/core";
import * as z from "zod";

const mapping = z.record(z.string(), z.string()).nullish();
const augmentation = z
  .object({
    apps: z.array(z.object({ name: z.string(), app_state: z.unknown() })).nullish(),
    tool_names_mapping: mapping,
    tool_descriptions_mapping: mapping,
  })
  .nullish();

export function readAugmentation(given: unknown): NonNullable<z.output<typeof augmentation>> {
  return readContent(augmentation, given, "augmentation") ?? {};
}

export function readContent<Schema extends z.ZodType>(schema: Schema, given: unknown, place: string): z.output<Schema> {
  const parsed = schema.safeParse(given);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues as [z.core.$ZodIssue];
  throw new SetupError(`${[place, ...path].join(".")}: ${message}`);
}
