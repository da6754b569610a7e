import {
  AgentUserInterface,
  type App,
  type Environment,
  type EventFlow,
  registerScenario,
  Scenario,
  type ValidationContext,
  type Verdict,
} from "are-sim";
import { CityApp, RentAFlat } from "are-sim/apps";
import { verifyWrites } from "are-sim/gaia2";

const flat = (
  name: string,
  zip_code: string,
  price: number,
  bedrooms: number,
  pet_policy: string,
): Record<string, string | number> => ({
  name,
  location: "Riverside",
  zip_code,
  price,
  bedrooms,
  bathrooms: 1,
  property_type: "Apartment",
  square_footage: 700,
  pet_policy,
});

/** Each flat that is cheaper than the right one breaks one of the user's conditions. */
const APARTMENTS = {
  "flat-31": flat("Canal View", "10115", 1100, 2, "Pets allowed"),
  "flat-47": flat("Mill House", "10243", 1150, 2, "No pets"),
  "flat-52": flat("Station Studio", "10243", 900, 1, "Pets allowed"),
  "flat-68": flat("Orchard Court", "10437", 1350, 2, "Pets allowed"),
  "flat-74": flat("Linden Row", "10243", 1500, 2, "Pets allowed"),
  "flat-89": flat("Harbour Lofts", "10115", 1600, 3, "Pets allowed"),
};
const CRIME = {
  10115: { violent_crime: 7.2, property_crime: 3.1 },
  10243: { violent_crime: 2.4, property_crime: 9.5 },
  10437: { violent_crime: 4.6, property_crime: 12.8 },
};

/** A search across two apps. The oracle's writes are the whole answer key. */
@registerScenario("scenario_shortlist_flats")
export class ShortlistFlats extends Scenario {
  tags = ["Search", "Execution"];
  ui = new AgentUserInterface();
  flats = new RentAFlat().loadState({ apartments: APARTMENTS, saved_apartments: ["flat-74", "flat-89"] });
  city = new CityApp().loadState({ crime_data: CRIME });

  initAndPopulateApps(): App[] {
    return [this.ui, this.flats, this.city];
  }

  buildEventsFlow(flow: EventFlow): void {
    const content =
      "I will not live where the rate of violent crime is above 5, so take any such flat off my saved list. " +
      "Then save the cheapest two-bedroom flat elsewhere that allows pets, and tell me its name.";
    const ask = flow.user(this.ui).sendMessageToAgent({ content }).withId("user_request");
    const drop = flow.oracle(this.flats).removeSavedApartment({ apartment_id: "flat-89" }).dependsOn(ask);
    const save = flow.oracle(this.flats).saveApartment({ apartment_id: "flat-68" }).dependsOn(ask);
    flow.oracle(this.ui).sendMessageToUser({ content: "Orchard Court" }).withId("answer").dependsOn([drop, save]);
  }

  validate(env: Environment, context: ValidationContext): Promise<Verdict> {
    return verifyWrites(env, context, { checkers: { answer: { content: { containsAll: ["Orchard Court"] } } } });
  }
}
