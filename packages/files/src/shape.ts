import { SetupError } from "@are-sim/core/errors";
import type * as z from "zod";

/** The value as `schema` gives it, or an error that says where it first departs from that. */
export function shaped<Schema extends z.ZodType>(schema: Schema, value: unknown): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues as [z.core.$ZodIssue];
  // Not by zod's toDotPath, whose import would load zod for all who read a file.
  const steps = path.map((key) =>
    typeof key === "string" && /^[\w$]+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`,
  );
  throw new SetupError(`it is wrong at ${steps.join("").replace(/^\./, "") || "its top"}: ${message}`);
}
