import type { AreError } from "@are-sim/core";
import type { Marker } from "./protocol.ts";

/** Work that may run a user's code. Its arguments and its result are plain JSON. */
export type ChildTask = (args: never, context: ChildTaskContext) => unknown;

export interface ChildTaskContext {
  /** How a warning names this work. */
  title: string;
  marker: Marker;
  signal: AbortSignal;
  warn(message: string): void;
  /** These reach the handlers of the parent's `Work`. */
  tell(name: string, args?: unknown): void;
  tellSoon(name: string, args?: unknown): void;
  ask<Answer>(name: string, args?: unknown): Promise<Answer>;
  /** Ends the work, and gives what its code did meanwhile that would have ended a process. */
  settle(): Promise<AreError | undefined>;
}
