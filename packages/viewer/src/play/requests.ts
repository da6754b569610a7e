import * as z from "zod";
import type { PlayMove, PlayRequest } from "../api.ts";

const jsonObject = z.record(z.string(), z.json());

export const playRequest: z.ZodType<PlayRequest> = z.object({
  scenario: z.string(),
  params: jsonObject.optional(),
  seed: z.int().min(0).optional(),
});

export const playMove: z.ZodType<PlayMove> = z.discriminatedUnion("move", [
  z.object({ move: z.literal("call"), tool: z.string(), args: jsonObject }),
  z.object({ move: z.literal("wait"), seconds: z.number().min(0).optional() }),
  z.object({ move: z.literal("reply"), text: z.string() }),
  z.object({ move: z.literal(["finish", "abandon"]) }),
]);
