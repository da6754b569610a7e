import * as z from "zod";

const detail = z.string().nullable().default("");

const apartment = z.object({
  name: z.string(),
  location: z.string(),
  zip_code: z.string(),
  price: z.number(),
  bedrooms: z.number(),
  bathrooms: z.number(),
  property_type: z.string(),
  square_footage: z.number(),
  furnished_status: detail,
  floor_level: detail,
  pet_policy: detail,
  lease_term: detail,
  /** Loading sets it to the listing's key. */
  apartment_id: z.string().nullish().transform(String),
  amenities: z
    .array(z.string())
    .nullable()
    .default(() => []),
  saved: z.boolean().default(false),
});

export const apartmentState = z
  .object({
    apartments: z.record(z.string(), apartment).default(() => ({})),
    saved_apartments: z.array(z.string()).default(() => []),
  })
  .transform((state, context) => {
    const saved = new Set(state.saved_apartments);
    for (const [id, listing] of Object.entries(state.apartments)) {
      listing.apartment_id = id;
      if (saved.delete(id)) listing.saved = true;
    }
    for (const id of saved) {
      context.addIssue({ code: "custom", path: ["saved_apartments"], message: `there is no apartment ${id}` });
    }
    return state;
  });

/** A listing of a home to rent. */
export type Apartment = z.output<typeof apartment>;
/** What `ApartmentListingApp` loads and saves. */
export type ApartmentState = z.output<typeof apartmentState>;
