import type { World } from "@are-sim/core";
import { lookUp } from "../personal/common.ts";
import { parseDateTime } from "../personal/date-time.ts";
import { type CabState, type Ride, ride } from "./cab-state.ts";

const SPEED_KM_PER_HOUR = 50;

export interface Trip {
  start_location: string;
  end_location: string;
  ride_time?: string | null;
}

function firstQuote({ quotation_history }: CabState, trip: Trip, service?: string): Ride | undefined {
  return quotation_history.find(
    ({ start_location, end_location, service_type }) =>
      start_location === trip.start_location &&
      end_location === trip.end_location &&
      (service ?? service_type) === service_type,
  );
}

/** One quote for each service. A route keeps the distance of its first quote, and its price moves around that one's. */
export function quotesFor(trip: Trip, serviceTypes: string[], state: CabState, world: World): Ride[] {
  const { start_location, end_location, ride_time } = trip;
  const between = (low: number, high: number): number => low + (high - low) * world.random();
  const time_stamp = ride_time ? parseDateTime(ride_time) : Math.floor(world.now);
  const earlier = firstQuote(state, trip);
  const distance_km = earlier?.distance_km || between(5, 20);

  return serviceTypes.map((service_type) => {
    const service = lookUp(state.d_service_config, service_type);
    if (!service) throw new Error(`service_type must be one of ${Object.keys(state.d_service_config).join(", ")}`);
    if (distance_km > service.max_distance_km) {
      throw new Error(`${service_type} goes ${service.max_distance_km} km at most, and this is ${distance_km} km`);
    }
    const first = earlier && firstQuote(state, trip, service_type);
    const hoursLater = (time_stamp - (first?.time_stamp ?? time_stamp)) / 3600;
    const swing = Math.min(Math.max(hoursLater / 100, 0.5), 1.5);
    return ride.parse({
      ride_id: world.newId(),
      service_type,
      start_location,
      end_location,
      // The floor keeps a wide swing from making the fare negative.
      price: first?.price
        ? first.price * between(Math.max(0.1, 1 - swing), 1 + swing)
        : distance_km * service.price_per_km,
      duration: (distance_km / SPEED_KM_PER_HOUR) * 60 + between(0, 10),
      time_stamp,
      distance_km,
      delay: service.base_delay_min + Math.floor(between(1, 6)),
    });
  });
}
