import * as z from "zod";

const text = z.string().nullable().default(null);
const amount = z.number().nullable().default(null);

export const ride = z.object({
  ride_id: z.string(),
  /** Null for a quote that was not booked. */
  status: text,
  service_type: text,
  start_location: text,
  end_location: text,
  price: amount,
  /** In minutes. */
  duration: amount,
  time_stamp: amount,
  distance_km: amount,
  /** Minutes from `time_stamp` until the cab comes. */
  delay: amount,
  delay_history: z.array(z.object({ delay: amount, time_stamp: amount })).default(() => []),
});

const service = z.object({
  nb_seats: z.number(),
  price_per_km: z.number(),
  base_delay_min: z.number(),
  max_distance_km: z.number(),
});

export const cabState = z.object({
  ride_history: z.array(ride).default(() => []),
  quotation_history: z.array(ride).default(() => []),
  d_service_config: z.record(z.string(), service).default(() => ({
    Default: { nb_seats: 4, price_per_km: 1, base_delay_min: 5, max_distance_km: 25 },
    Premium: { nb_seats: 4, price_per_km: 2, base_delay_min: 3, max_distance_km: 25 },
    Van: { nb_seats: 6, price_per_km: 1.5, base_delay_min: 7, max_distance_km: 25 },
  })),
});

/** A cab journey that was quoted or ordered. */
export type Ride = z.output<typeof ride>;
/** What `CabApp` loads and saves. */
export type CabState = z.output<typeof cabState>;
