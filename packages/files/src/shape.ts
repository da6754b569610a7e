import { SetupError } from "@are-sim/core";
import * as z from "zod";

/** The value as `schema` gives it, or an error that says where it first departs from that. */
export function shaped<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues as [z.core.$ZodIssue];
  throw new SetupError(`it is wrong at ${z.core.toDotPath(path) || "its top"}: ${message}`);
}
