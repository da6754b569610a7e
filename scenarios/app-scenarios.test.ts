import { checkValidator, runScenario, scriptedModel } from "are-sim/vitest";
import { describe, expect, test } from "vitest";
import { RebookCab } from "./rebook-cab/scenario.ts";
import { RestockFromList } from "./restock-from-list/scenario.ts";
import { ShortlistFlats } from "./shortlist-flats/scenario.ts";

const call = (name, args) => ({ calls: [{ name, args }] });
const play = (scenario, script) => runScenario(scenario, { model: scriptedModel(script) });

test.each([ShortlistFlats, RebookCab, RestockFromList])("$name needs each of its oracle's writes", async (scenario) => {
  const { oracle, idle, mutants } = await checkValidator(scenario);
  expect([oracle.status, idle.status]).toEqual(["pass", "fail"]);
  expect(new Set(mutants.map(({ result }) => result.status))).toEqual(new Set(["fail"]));
});

describe("a shortlist of flats", () => {
  const save = (apartment_id) => call("RentAFlat__save_apartment", { apartment_id });
  const drop = (apartment_id) => call("RentAFlat__remove_saved_apartment", { apartment_id });
  const answer = "I saved Orchard Court.";

  test("passes in either order, with any reads", async () => {
    const look = call("CityApp__get_crime_rate", { zip_code: "10115" });
    expect(await play(ShortlistFlats, [look, save("flat-68"), drop("flat-89"), answer])).toPass();
  });

  test("fails for a wrong flat, a write too many or a wrong answer", async () => {
    expect(await play(ShortlistFlats, [drop("flat-89"), save("flat-31"), answer])).toFail("flat-31");
    expect(await play(ShortlistFlats, [drop("flat-89"), drop("flat-74"), save("flat-68"), answer])).toFail();
    expect(await play(ShortlistFlats, [drop("flat-89"), save("flat-68"), "I saved Canal View."])).toFail();
  });
});

describe("a cab whose driver cancels", () => {
  const ride = { start_location: "Home", end_location: "Quay Theatre", ride_time: "2025-03-04 18:45:00" };
  const book = (changes) => call("Cabs__order_ride", { ...ride, service_type: "Van", ...changes });
  const wait = (timeout) => call("SystemApp__wait_for_notification", { timeout });

  test("is booked again by an agent that waits, or that is woken", async () => {
    expect(await play(RebookCab, [book(), wait(1800), book(), "Booked again."])).toPass();
    expect(await play(RebookCab, [book(), "Booked.", book(), "Booked again."])).toPass();
  });

  test("fails when the second booking is late or wrong", async () => {
    expect(await play(RebookCab, [book(), wait(1800), wait(120), book(), "Done."])).toFail("within 120 s");
    expect(await play(RebookCab, [book(), wait(1800), book({ service_type: "Default" }), "Done."])).toFail("no Van");
    expect(await play(RebookCab, [book(), wait(1800), book({ ride_time: null }), "Done."])).toFail("not for 18:45");
  });
});

describe("an order from a list", () => {
  const add = (item_id, quantity) => call("Shopping__add_to_cart", { item_id, quantity });
  const pay = (discount_code) => call("Shopping__checkout", { discount_code });
  const cart = [add("toner-2", 2), add("paper-2", 6)];

  test("passes after a code that is refused", async () => {
    expect(await play(RestockFromList, [...cart, pay("PAPER30"), pay("DESK10"), "Ordered."])).toPass();
  });

  test("fails at full price, or without the emailed changes", async () => {
    expect(await play(RestockFromList, [...cart, pay(null), "Ordered."])).toFail("cost 110.00");
    expect(await play(RestockFromList, [...cart, add("staples-1", 3), pay(null), "Ordered."])).toFail("3 of staples");
  });
});
