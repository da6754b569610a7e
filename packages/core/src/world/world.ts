import { hash } from "node:crypto";
import { SetupError } from "../errors.ts";
import type { MeteredModel } from "../model.ts";
import type { EventType } from "../trace.ts";

/** Something that the agent is told without asking. */
export interface Notification {
  kind: "user" | "environment" | "timeout";
  text: string;
  time: number;
}

/** What an app's episode does for it. */
export interface WorldHost {
  readonly now: number;
  /** What fixes its ids and randomness. */
  readonly randomKey: string;
  readonly apps: readonly object[];
  readonly caller: EventType | undefined;
  setAlarm(time: number, ring: () => void): () => void;
  notify(kind: Notification["kind"], text: string): void;
  requestWait(seconds: number): void;
  modelFor(role: string): MeteredModel;
  fetchLive<Value>(app: string, label: string, fetch: () => Promise<Value>): Promise<Value>;
}

/** The host of an app that is still being filled, before its episode has it. */
const DETACHED: WorldHost = {
  now: 0,
  randomKey: "0",
  apps: [],
  caller: undefined,
  setAlarm: () => () => {},
  notify: () => {},
  requestWait: () => {},
  modelFor() {
    throw new SetupError("an app can ask for a model only once its episode has it");
  },
  fetchLive: (_app, _label, fetch) => fetch(),
};

/** An app's view of its episode. Take time, ids and randomness from here, so that a seed fixes the run. */
export class World {
  readonly #owner: { readonly name: string };
  readonly #host: WorldHost;
  #draws: number;

  constructor(owner: { readonly name: string }, host: WorldHost = DETACHED, earlier?: World) {
    this.#owner = owner;
    this.#host = host;
    this.#draws = earlier ? earlier.#draws : 0;
  }

  /** Virtual time, in seconds. */
  get now(): number {
    return this.#host.now;
  }

  /** Who called the running tool, up to its first `await`. It is `undefined` when code calls the method itself. */
  get caller(): EventType | undefined {
    return this.#host.caller;
  }

  /** The episode's first app of a class. Apps can find each other once `initAndPopulateApps` has returned. */
  findApp<Found extends object>(kind: abstract new (...args: never[]) => Found): Found | undefined {
    return this.#host.apps.find((app): app is Found => app instanceof kind);
  }

  /** Calls `ring` when the virtual clock reaches `time`, or next if that is past. Returns a way to cancel it. */
  setAlarm(time: number, ring: () => void): () => void {
    return this.#host.setAlarm(time, ring);
  }

  /** A number from 0 up to 1. Each app has its own sequence, so one app's draws never shift another's. */
  random(): number {
    return Number.parseInt(this.#draw().slice(0, 13), 16) / 2 ** 52;
  }

  /** A new id of 32 hexadecimal digits. */
  newId(): string {
    return this.#draw().slice(0, 32);
  }

  /** Tells the agent something, and wakes it if it is waiting. */
  notify(text: string, kind: "user" | "environment" = "environment"): void {
    this.#host.notify(kind, text);
  }

  /** Once the current call has returned, makes its agent wait for a notification, for `seconds` at most. */
  waitAfterCall(seconds: number): void {
    this.#host.requestWait(seconds);
  }

  /** The run's model for a role, such as `user`. Its calls are metered and recorded, and are not the agent's steps. */
  model(role: string): MeteredModel {
    return this.#host.modelFor(role);
  }

  /** Fetches JSON from outside the simulation and records it. A replay gets the recorded value instead. */
  live<Value>(label: string, fetch: () => Promise<Value>): Promise<Value> {
    return this.#host.fetchLive(this.#owner.name, label, fetch);
  }

  #draw(): string {
    return hash("sha256", `${this.#host.randomKey}:${this.#owner.name}:${this.#draws++}`);
  }
}
