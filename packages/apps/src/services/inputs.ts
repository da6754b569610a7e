import * as z from "zod";
import { count, offset } from "../personal/common.ts";

/** An id that a caller chooses. `__proto__` would not become a key of a plain object. */
export const newKey = z.string().refine((key) => key !== "__proto__", "cannot be __proto__");

export const PAGE_SIZE = 10;
export const pageInput = { offset, limit: count.default(PAGE_SIZE).describe("The most to return.") };

export interface PageRequest {
  offset?: number;
  limit?: number;
}

export interface PagePosition {
  /** The first index, and the one after the last. */
  range: [number, number];
  total: number;
}
