import { type Json, toJson } from "@are-sim/core";
import * as z from "zod";

export const itemOptions = z.record(z.string(), z.json()).default(() => ({}));

const json = z.json();
/** With a recursive schema in it, zod would watch the whole catalogue for cycles, at several times the cost. */
const storedOption = z.union([
  z.string(),
  z.custom<Json>((value) => json.safeParse(value).success).transform((value) => toJson(value)),
]);

const item = z.object({
  price: z.number(),
  available: z.boolean().default(true),
  item_id: z.string(),
  options: z.record(z.string(), storedOption).default(() => ({})),
});

const product = z.object({
  name: z.string(),
  product_id: z.string(),
  variants: z.record(z.string(), item).default(() => ({})),
});

const cartItem = item.extend({ quantity: z.int() });

const order = z.object({
  order_status: z.string(),
  /** An ISO date, or seconds since 1970. */
  order_date: z.union([z.string(), z.number()]),
  order_total: z.number(),
  order_id: z.string(),
  order_items: z.record(z.string(), cartItem).default(() => ({})),
});

export const shoppingState = z.object({
  products: z.record(z.string(), product).default(() => ({})),
  cart: z.record(z.string(), cartItem).default(() => ({})),
  /** Percentages, by item id and then by code. */
  discount_codes: z.record(z.string(), z.record(z.string(), z.number())).default(() => ({})),
  orders: z.record(z.string(), order).default(() => ({})),
});

/** A variant of a product, which is what one buys. */
export type Item = z.output<typeof item>;
/** An entry in the shop's catalogue, with its variants. */
export type Product = z.output<typeof product>;
/** An item in a cart or an order, with its quantity. */
export type CartItem = z.output<typeof cartItem>;
/** A cart that was checked out. */
export type Order = z.output<typeof order>;
/** What `ShoppingApp` loads and saves. */
export type ShoppingState = z.output<typeof shoppingState>;
