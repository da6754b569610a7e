import { AsyncLocalStorage } from "node:async_hooks";

/** Holds `true` within a live tool or `world.live`. Their results are recorded, so they may use the real world. */
export const liveWork: {
  run<Result>(isLive: true, work: () => Result): Result;
  getStore(): true | undefined;
} = new AsyncLocalStorage<true>();
