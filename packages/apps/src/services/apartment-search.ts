import * as z from "zod";
import type { Apartment } from "./apartment-state.ts";

const text = z.string().nullable().default(null);
const amount = z.number().nullable().default(null);
const count = z.int().nullable().default(null);

export const apartmentSearch = z.strictObject({
  name: text.describe("Part of the name."),
  location: text.describe("Part of the location."),
  zip_code: text,
  min_price: amount,
  max_price: amount,
  number_of_bedrooms: count,
  number_of_bathrooms: count,
  property_type: text.describe("Such as Apartment, Condo or House."),
  square_footage: count.describe("The least that will do."),
  furnished_status: text.describe("Such as Furnished, Unfurnished or Semi-furnished."),
  floor_level: text.describe("Such as Ground floor, Upper floors, Penthouse or Basement."),
  pet_policy: text.describe("Such as Pets allowed, No pets, Cats allowed or Dogs allowed."),
  lease_term: text.describe("Such as Month-to-month, 6 months or 1 year."),
  amenities: z.array(z.string()).nullable().default(null).describe("It must have them all."),
  saved_only: z.boolean().default(false),
});

export type ApartmentSearch = z.input<typeof apartmentSearch>;

const same = (a: string, b: string): boolean => a.toLowerCase() === b.toLowerCase();
const contains = (whole: string, part: string): boolean => whole.toLowerCase().includes(part.toLowerCase());

/** As in ARE, a filter of 0 or "" is no filter, and a listing that is silent on one of its terms is not ruled out. */
export function matchesSearch(listing: Apartment, search: ApartmentSearch): boolean {
  const termFits = (term: "furnished_status" | "pet_policy" | "lease_term"): boolean =>
    !search[term] || !listing[term] || same(listing[term], search[term]);
  return (
    contains(listing.name, search.name ?? "") &&
    contains(listing.location, search.location ?? "") &&
    (!search.zip_code || listing.zip_code === search.zip_code) &&
    (!search.min_price || listing.price >= search.min_price) &&
    (!search.max_price || listing.price <= search.max_price) &&
    (!search.number_of_bedrooms || listing.bedrooms === search.number_of_bedrooms) &&
    (!search.number_of_bathrooms || listing.bathrooms === search.number_of_bathrooms) &&
    (!search.square_footage || listing.square_footage >= search.square_footage) &&
    (!search.floor_level || listing.floor_level === search.floor_level) &&
    (!search.property_type || same(listing.property_type, search.property_type)) &&
    termFits("furnished_status") &&
    termFits("pet_policy") &&
    termFits("lease_term") &&
    (search.amenities ?? []).every((wanted) => listing.amenities?.some((offered) => same(offered, wanted)))
  );
}
