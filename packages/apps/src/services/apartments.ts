import { tool } from "@are-sim/core";
import * as z from "zod";
import { requireEntry } from "../personal/common.ts";
import { StatefulApp } from "../stateful-app.ts";
import { type ApartmentSearch, apartmentSearch, matchesSearch } from "./apartment-search.ts";
import { type Apartment, type ApartmentState, apartmentState } from "./apartment-state.ts";

const apartmentId = z.strictObject({ apartment_id: z.string() });
const detail = z.string().default("");
const newListing = z.strictObject({
  name: z.string(),
  location: z.string(),
  zip_code: z.string(),
  price: z.number(),
  number_of_bedrooms: z.int(),
  number_of_bathrooms: z.int(),
  square_footage: z.int(),
  property_type: detail,
  furnished_status: detail,
  floor_level: detail,
  pet_policy: detail,
  lease_term: detail,
  amenities: z.array(z.string()).nullable().default(null),
});

/** Homes to rent, and the user's list of saved ones. */
export class ApartmentListingApp extends StatefulApp<ApartmentState> {
  constructor(name?: string) {
    super(apartmentState, name);
  }

  @tool({ description: "Every listing, by id.", operation: "read" })
  listAllApartments(): Record<string, Apartment> {
    return structuredClone(this.state.apartments);
  }

  @tool({ description: "One listing.", operation: "read", input: apartmentId })
  getApartmentDetails({ apartment_id }: { apartment_id: string }): Apartment {
    return structuredClone(this.#listing(apartment_id));
  }

  @tool({
    description: "The listings that pass every filter given, by id. A filter of 0 is ignored.",
    operation: "read",
    input: apartmentSearch,
  })
  searchApartments(search: ApartmentSearch = {}): Record<string, Apartment> {
    const ids = search.saved_only ? this.state.saved_apartments : Object.keys(this.state.apartments);
    const found = ids.filter((id) => matchesSearch(this.#listing(id), search));
    return Object.fromEntries(found.map((id) => [id, structuredClone(this.#listing(id))]));
  }

  @tool({ description: "The listings that the user has saved, by id.", operation: "read" })
  listSavedApartments(): Record<string, Apartment> {
    return this.searchApartments({ saved_only: true });
  }

  @tool({ description: "Add a listing to the user's saved ones.", operation: "write", input: apartmentId })
  saveApartment({ apartment_id }: { apartment_id: string }): void {
    this.#listing(apartment_id).saved = true;
    if (!this.#isSaved(apartment_id)) this.state.saved_apartments.push(apartment_id);
  }

  @tool({ description: "Take a listing off the user's saved ones.", operation: "write", input: apartmentId })
  removeSavedApartment({ apartment_id }: { apartment_id: string }): void {
    if (!this.#isSaved(apartment_id)) throw new Error(`apartment ${apartment_id} is not saved`);
    this.#unsave(apartment_id);
  }

  @tool({ description: "List a home. Returns its id.", operation: "write", hidden: true, input: newListing })
  addNewApartment(args: z.input<typeof newListing>): string {
    const { number_of_bedrooms, number_of_bathrooms, amenities, ...details } = newListing.parse(args);
    const apartment_id = this.world.newId();
    this.state.apartments[apartment_id] = {
      ...details,
      bedrooms: number_of_bedrooms,
      bathrooms: number_of_bathrooms,
      apartment_id,
      amenities: amenities ?? [],
      saved: false,
    };
    this.announce("high", `${details.name} is newly listed.`);
    return apartment_id;
  }

  @tool({
    description: "Change the rent of a listing.",
    operation: "write",
    hidden: true,
    input: apartmentId.extend({ new_price: z.number() }),
  })
  updateApartment({ apartment_id, new_price }: { apartment_id: string; new_price: number }): string {
    this.#listing(apartment_id).price = new_price;
    return apartment_id;
  }

  @tool({ description: "Withdraw a listing.", operation: "write", hidden: true, input: apartmentId })
  deleteApartment({ apartment_id }: { apartment_id: string }): void {
    this.#unsave(apartment_id);
    delete this.state.apartments[apartment_id];
  }

  #listing(id: string): Apartment {
    return requireEntry(this.state.apartments, id, "apartment");
  }

  #isSaved(id: string): boolean {
    return this.state.saved_apartments.includes(id);
  }

  #unsave(id: string): void {
    this.#listing(id).saved = false;
    const saved = this.state.saved_apartments;
    for (let at = saved.indexOf(id); at >= 0; at = saved.indexOf(id, at)) saved.splice(at, 1);
  }
}

/** `ApartmentListingApp`, under another name that ARE's files use. */
export class RentAFlat extends ApartmentListingApp {}
