import { AsyncLocalStorage } from "node:async_hooks";

/** Holds `true` within a live tool or `world.live`. Their results are recorded, so they may use the real world. */
export const liveWork: AsyncLocalStorage<true> = new AsyncLocalStorage();
