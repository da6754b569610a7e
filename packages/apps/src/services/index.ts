export type { Apartment, ApartmentState } from "./apartment-state.ts";
export { ApartmentListingApp, RentAFlat } from "./apartments.ts";
export { CabApp } from "./cab.ts";
export type { CabState, Ride } from "./cab-state.ts";
export { CityApp, type CityState, type CrimeRates } from "./city.ts";
export { Files } from "./files.ts";
export { Shopping, ShoppingApp } from "./shopping.ts";
export type { CartItem, Item, Order, Product, ShoppingState } from "./shopping-state.ts";
