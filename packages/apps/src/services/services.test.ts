import { SystemApp } from "@are-sim/core";
import { describe, expect, test } from "vitest";
import { play } from "../test-support/play.ts";
import { APARTMENTS, CITY, SHOP } from "../test-support/service-states.ts";
import { CabApp, CityApp, RentAFlat, Shopping } from "./index.ts";

const TRIP = { start_location: "Home", end_location: "Station", service_type: "Van" };

describe("notifications", () => {
  test.each([
    ["low", []],
    ["medium", ["Shopping: Order first was cancelled.", "CabApp: The driver cancelled the ride."]],
    [
      "high",
      [
        "Shopping: Mug is new in the catalogue.",
        "Shopping: Order first was cancelled.",
        "CabApp: The status of the ride has changed.",
        "CabApp: The driver cancelled the ride.",
      ],
    ],
  ])("at %s verbosity", async (verbosity, expected) => {
    const [shop, cab] = [new Shopping().loadState(SHOP), new CabApp()];
    shop.verbosity = cab.verbosity = verbosity;
    const flow = (planned) => {
      planned.env(shop).addProduct({ name: "Mug" });
      planned.env(shop).cancelOrder({ order_id: "first" });
      planned.user(cab).orderRide(TRIP);
      planned.env(cab).updateRideStatus({ status: "DELAYED" });
      planned.env(cab).cancelRide({});
    };
    let told;
    await play([shop, cab], { flow, agent: async (handle) => (told = await handle.wait(10)) });
    expect(told.map(({ text }) => text)).toEqual(expected);
  });

  test("never tell the agent of its own calls", async () => {
    let seen;
    const agent = async (handle) => {
      await handle.call("CabApp__order_ride", TRIP);
      const calls = [await handle.call("CabApp__user_cancel_ride")];
      calls.push(await handle.call("Shopping__cancel_order", { order_id: "first" }));
      seen = [calls.map(({ error }) => error), handle.takeNotifications()];
    };
    await play([new Shopping().loadState(SHOP), new CabApp()], { agent });
    expect(seen).toEqual([[undefined, undefined], []]);
  });
});

test("a discount is taken off the order, and must cover every item", () => {
  const shop = new Shopping().loadState(SHOP);
  shop.addToCart({ item_id: "kettle-red", quantity: 2 });
  shop.addToCart({ item_id: "lamp-tall" });
  expect(() => shop.checkout({ discount_code: "SPRING" })).toThrow("does not cover item lamp-tall");
  shop.removeFromCart({ item_id: "lamp-tall" });
  const order_id = shop.checkout({ discount_code: "SPRING" });
  expect(shop.getOrderDetails({ order_id })).toMatchObject({
    order_total: 30,
    order_date: "1970-01-01T00:00:00+00:00",
  });
  expect(shop.listCart()).toEqual({});
});

test("products of one name can all be found", () => {
  const shop = new Shopping().loadState(SHOP);
  const twin = shop.addProduct({ name: "Lamp" });
  expect(Object.values(shop.listAllProducts({ offset: 1 }).products)).toEqual(["lamp", twin]);
  expect(shop.searchProduct({ product_name: "LAMP" }).map(({ product_id }) => product_id)).toEqual(["lamp", twin]);
});

test("a route keeps its distance, and no fare is negative", () => {
  const cab = new CabApp();
  const first = cab.getQuotation(TRIP);
  expect(first.price).toBe(first.distance_km * 1.5);
  for (let count = 0; count < 50; count++) {
    const later = cab.getQuotation({ ...TRIP, ride_time: "2024-10-16 07:00:00" });
    expect(later.distance_km).toBe(first.distance_km);
    expect(later.price).toBeGreaterThan(0);
  }
});

test("the wait for a cab counts down, and the city's lock lifts after half an hour", async () => {
  const city = new CityApp().loadState({ ...CITY, api_call_limit: 1 });
  const seen = [];
  let booked;
  const agent = async (handle) => {
    booked = (await handle.call("CabApp__order_ride", TRIP)).result;
    for (const timeout of [60, 60, 1799, 1]) {
      await handle.call("SystemApp__wait_for_notification", { timeout });
      handle.takeNotifications();
      const { error } = await handle.call("CityApp__get_crime_rate", { zip_code: "1000" });
      seen.push([(await handle.call("CabApp__get_current_ride_status")).result.delay, error]);
    }
  };
  await play([new CabApp(), city, new SystemApp()], { agent });
  expect(seen).toEqual([
    [booked.delay - 1, undefined],
    [booked.delay - 2, expect.stringContaining("in 1800 s")],
    [0, expect.stringContaining("in 1 s")],
    [0, undefined],
  ]);
});

test("the saved list only ever names listings that exist", () => {
  const flats = new RentAFlat().loadState(APARTMENTS);
  flats.deleteApartment({ apartment_id: "loft" });
  expect(flats.listSavedApartments()).toEqual({});
  expect(() => flats.loadState({ saved_apartments: ["loft"] })).toThrow("there is no apartment loft");
});

test("the shop follows an item that code moves or removes in its state", () => {
  const shop = new Shopping();
  const [from, to] = [shop.addProduct({ name: "Mug" }), shop.addProduct({ name: "Cup" })];
  const item_id = shop.addItemToProduct({ product_id: from, price: 3 });
  const { products } = shop.state;
  [products[to].variants, products[from].variants] = [products[from].variants, {}];
  shop.updateItem({ item_id, new_price: 4 });
  expect(products[to].variants[item_id].price).toBe(4);
  delete products[to];
  expect(() => shop.addToCart({ item_id })).toThrow(`there is no item with the id "${item_id}"`);
});
