import { tool } from "@are-sim/core";
import * as z from "zod";
import type { Fields } from "../key-index.ts";
import { lookUp, pageOf, requireEntry } from "../personal/common.ts";
import { StatefulApp, storeOf } from "../stateful-app.ts";
import { PAGE_SIZE, type PagePosition, type PageRequest, pageInput } from "./inputs.ts";
import { type Item, itemOptions, type Product, type ShoppingState, shoppingState } from "./shopping-state.ts";

const newItem = z.strictObject({
  product_id: z.string(),
  price: z.number(),
  options: itemOptions,
  available: z.boolean().default(true),
});
const itemChange = z.strictObject({
  item_id: z.string(),
  new_price: z.number().nullable().default(null),
  new_availability: z.boolean().nullable().default(null),
});
const newDiscounts = z.strictObject({ item_id: z.string(), discount_code: z.record(z.string(), z.number()) });

const codesOf = (percentages: Record<string, number>): Fields => Object.keys(percentages);
const nameOf = ({ name }: Product): Fields => [name];

/** The half of the shop that says what is for sale. */
export abstract class ShoppingCatalog extends StatefulApp<ShoppingState> {
  readonly #store = storeOf(this);
  /** Where each item was last seen. It is only a hint, since `state` is open to change. */
  readonly #productIds = new Map<string, string>();

  constructor(name?: string) {
    super(shoppingState, name);
  }

  @tool({
    description: "One page of the catalogue, as product ids by name, in order of name.",
    operation: "read",
    input: z.strictObject(pageInput),
  })
  listAllProducts({ offset = 0, limit = PAGE_SIZE }: PageRequest = {}): {
    products: Record<string, string>;
    metadata: PagePosition;
  } {
    const sorted = idsByName(Object.values(this.#store.state.products));
    const { items, ...metadata } = pageOf(sorted, offset, limit);
    return { products: Object.fromEntries(items), metadata };
  }

  @tool({
    description: "A product with its variants. Each variant is an item, with an id, a price and options.",
    operation: "read",
    input: z.strictObject({ product_id: z.string() }),
  })
  getProductDetails({ product_id }: { product_id: string }): Product {
    return structuredClone(requireEntry(this.#store.state.products, product_id, "product"));
  }

  @tool({
    description: "One page of the products whose name contains the text, in any case.",
    operation: "read",
    input: z.strictObject({ product_name: z.string(), ...pageInput }),
  })
  searchProduct({ product_name, offset = 0, limit = PAGE_SIZE }: { product_name: string } & PageRequest): Product[] {
    const products = this.#store.table("products");
    const { items } = pageOf(products.idsMentioning(nameOf, product_name), offset, limit);
    return structuredClone(items.map((id) => products.get(id)));
  }

  @tool({
    description: "The percentage that a discount code takes off, by the id of each item that it covers.",
    operation: "read",
    input: z.strictObject({ discount_code: z.string().default("") }),
  })
  getDiscountCodeInfo({ discount_code = "" }: { discount_code?: string } = {}): Record<string, number> {
    const codes = this.#store.table("discount_codes");
    const percentOff = (itemId: string): number => codes.get(itemId)[discount_code] as number;
    return Object.fromEntries(codes.idsWith(codesOf, discount_code).map((id) => [id, percentOff(id)]));
  }

  @tool({ description: "Every discount code, with the ids of the items that it covers.", operation: "read" })
  getAllDiscountCodes(): Record<string, string[]> {
    const itemsByCode = new Map<string, string[]>();
    for (const [itemId, codes] of Object.entries(this.#store.state.discount_codes)) {
      for (const code of Object.keys(codes)) {
        const items = itemsByCode.get(code) ?? [];
        items.push(itemId);
        itemsByCode.set(code, items);
      }
    }
    return Object.fromEntries(itemsByCode);
  }

  @tool({
    description: "Add a product with no variants. Returns its id.",
    operation: "write",
    hidden: true,
    input: z.strictObject({ name: z.string() }),
  })
  addProduct({ name }: { name: string }): string {
    const product_id = this.world.newId();
    this.#store.table("products").set(product_id, { name, product_id, variants: {} });
    this.announce("high", `${name} is new in the catalogue.`);
    return product_id;
  }

  @tool({ description: "Add a variant. Returns its item id.", operation: "write", hidden: true, input: newItem })
  addItemToProduct(args: z.input<typeof newItem>): string {
    const { product_id, ...item } = newItem.parse(args);
    const { variants } = requireEntry(this.#store.state.products, product_id, "product");
    const item_id = this.world.newId();
    variants[item_id] = { ...item, item_id };
    this.#productIds.set(item_id, product_id);
    this.announce("high", `Product ${product_id} has a new variant.`);
    return item_id;
  }

  @tool({ description: "Change an item's price or stock.", operation: "write", hidden: true, input: itemChange })
  updateItem({ item_id, new_price, new_availability }: z.input<typeof itemChange>): string {
    if ((new_price ?? new_availability ?? null) === null) throw new Error("give new_price or new_availability");
    const item = this.item(item_id);
    item.price = new_price ?? item.price;
    item.available = new_availability ?? item.available;
    return item_id;
  }

  @tool({
    description: "Give an item percentages off, by code.",
    operation: "write",
    hidden: true,
    input: newDiscounts,
  })
  addDiscountCode({ item_id, discount_code }: z.input<typeof newDiscounts>): string {
    this.item(item_id);
    const earlier = lookUp(this.#store.state.discount_codes, item_id);
    this.#store.table("discount_codes").set(item_id, { ...earlier, ...discount_code });
    this.announce("high", `Item ${item_id} has a new discount code.`);
    return "The discount is in force.";
  }

  protected item(itemId: string): Item {
    const { products } = this.#store.state;
    const variantsNear = (): Record<string, Item> =>
      lookUp(products, this.#productIds.get(itemId) ?? "")?.variants ?? {};
    if (!Object.hasOwn(variantsNear(), itemId)) this.#findItems(products);
    const variants = variantsNear();
    if (!Object.hasOwn(variants, itemId) && Object.hasOwn(products, itemId)) {
      throw new Error(`${itemId} is a product; give the item_id of one of its variants`);
    }
    return requireEntry(variants, itemId, "item");
  }

  #findItems(products: ShoppingState["products"]): void {
    this.#productIds.clear();
    for (const [id, { variants }] of Object.entries(products).reverse())
      for (const key of Object.keys(variants)) this.#productIds.set(key, id);
  }
}

function idsByName(products: Product[]): [name: string, id: string][] {
  const ids = new Map<string, string>();
  for (const { name, product_id } of products) ids.set(ids.has(name) ? `${name} (${product_id})` : name, product_id);
  return [...ids].sort(([a], [b]) => (a < b ? -1 : 1));
}
